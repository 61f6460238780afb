// The line to `pw bridge`: starting it, sending without ever holding Claude Code up, and starting it again.

import type { Child, EngineInterface } from 'claude-code'
import { PROGRAMS } from './program.ts'
import { WIRE_VERSION } from './wire.ts'
import type { Ack, Fact, Order } from './wire.ts'

/** Facts kept for a bridge that is away. Past this the oldest go, and the transcript makes up for most. */
const MOST_UNACKNOWLEDGED = 2000
const FIRST_RETRY_MS = 100
const LONGEST_RETRY_MS = 60_000

export const NO_BRIDGE =
  'The pw program is not running: install it and run `pw setup`, or see `pw doctor`. / ' +
  'El programa pw no está en marcha: instálalo y ejecuta `pw setup`, o mira `pw doctor`.'

/** What the link needs from the rest of the plugin. */
export type Peer = {
  readonly hello: () => Promise<Fact>
  /** Tells what may have changed since the hello was put together, when there was nobody to hear it. */
  readonly onOpen: () => void
  readonly obey: (order: Order) => Promise<void>
  /** Undoes what makes sense only with a bridge. */
  readonly onLost: () => Promise<void>
}

let child: Child | undefined
/** The path by which the last bridge was started. */
let started: string | undefined
let isClosed = false
let hasComplained = false
/** A question went unanswered, so nothing more waits until the bridge speaks again. */
let isSilent = false
let retryMs = FIRST_RETRY_MS
let session = ''
let seq = 0
const unacknowledged = new Map<number, string>()
const waiting = new Map<number, (ack: Ack | undefined) => void>()

/** Facts from now on belong to this conversation. */
export function speakFor(id: string): void {
  session = id
}

/** Sends a fact that a later one makes up for if it is lost. */
export function tell($: EngineInterface, fact: Fact): void {
  write($, frame(fact, false))
}

/** Sends a fact, and sends it again to the next bridge unless this one acknowledges it. */
export function record($: EngineInterface, fact: Fact): void {
  const line = frame(fact, true)
  unacknowledged.set(seq, line)
  for (const oldest of unacknowledged.keys()) {
    if (unacknowledged.size <= MOST_UNACKNOWLEDGED) break
    unacknowledged.delete(oldest)
  }
  write($, line)
}

/** Sends a fact and waits a little for the answer. */
export function ask($: EngineInterface, fact: Fact, patienceMs: number): Promise<Ack | undefined> {
  const line = frame(fact, true)
  const asked = seq
  write($, line)
  if (child === undefined || isSilent) return Promise.resolve(undefined)
  return new Promise(resolve => {
    const timer = $.clock.after(patienceMs, () => {
      isSilent = true
      waiting.get(asked)?.(undefined)
    })
    waiting.set(asked, ack => {
      waiting.delete(asked)
      timer.cancel()
      resolve(ack)
    })
  })
}

/** Starts the bridge and introduces the session. */
export async function connect($: EngineInterface, peer: Peer, patienceMs: number): Promise<Ack | undefined> {
  const hello = await peer.hello().catch(ignore)
  const token = hello && (await open($))
  if (hello === undefined || token === undefined) {
    lost($, peer)
    return undefined
  }
  child = token
  isSilent = false
  const welcome = ask($, hello, patienceMs)
  for (const line of unacknowledged.values()) write($, line)
  peer.onOpen()
  void listen($, token, peer)
    .catch(ignore)
    .then(() => lost($, peer))
  return welcome
}

/** From now on the bridge's end is expected. */
export function close(): void {
  isClosed = true
}

/** Runs a command of pw's, for what must be said after Claude Code has closed the wire. */
export async function runPw($: EngineInterface, args: readonly string[]): Promise<void> {
  if (started !== undefined) await $.process.run([started, ...args])
}

/** Ends the bridge for good. */
export async function hangUp($: EngineInterface): Promise<void> {
  close()
  started = undefined
  if (child !== undefined) await $.process.close({ token: child })
}

export function ignore(): undefined {}

function frame(fact: Fact, ack: boolean): string {
  seq += 1
  return `${JSON.stringify({ v: WIRE_VERSION, session, at: Date.now(), ...fact, seq, ack })}\n`
}

function write($: EngineInterface, text: string): void {
  const token = child
  if (token === undefined) return
  // A send fails once hundreds wait: that bridge is hung, and ending it brings a new one.
  $.process.send({ token, text }).catch(() => $.process.close({ token }).catch(ignore))
}

async function open($: EngineInterface, programs: readonly string[] = PROGRAMS): Promise<Child | undefined> {
  const [program, ...others] = programs
  if (program === undefined) return undefined
  try {
    const { token } = await $.process.open({ argv: [program, 'bridge'] })
    started = program
    return token
  } catch {
    return open($, others)
  }
}

async function listen($: EngineInterface, token: Child, peer: Peer): Promise<void> {
  let rest = ''
  // oxlint-disable no-await-in-loop -- Pieces come one after another, and orders hold in the order given.
  for (let piece = await $.process.read({ token }); !('exit' in piece); piece = await $.process.read({ token })) {
    if (piece.stream !== 'stdout' || !('text' in piece)) continue
    const lines = (rest + piece.text).split('\n')
    rest = lines.pop() ?? ''
    for (const line of lines) await hear(line, peer).catch(ignore)
  }
}

async function hear(line: string, peer: Peer): Promise<void> {
  const heard: Ack | Order = JSON.parse(line)
  isSilent = false
  if (heard.type !== 'ack') return peer.obey(heard)
  if (unacknowledged.delete(heard.seq)) retryMs = FIRST_RETRY_MS
  waiting.get(heard.seq)?.(heard)
}

function lost($: EngineInterface, peer: Peer): void {
  const hadStarted = child !== undefined
  child = undefined
  for (const answer of waiting.values()) answer(undefined)
  if (isClosed) return
  void peer.onLost().catch(ignore)
  // One death is mended before anyone could act on a message.
  if (!hasComplained && (!hadStarted || retryMs > 4 * FIRST_RETRY_MS)) {
    hasComplained = true
    $.ui.log(NO_BRIDGE)
  }
  $.clock.after(retryMs, () => void connect($, peer, LONGEST_RETRY_MS).catch(() => lost($, peer)))
  retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS)
}
