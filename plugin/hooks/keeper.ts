// Carries out the orders for a pause: a ping of the cache, or a compaction. The bridge decides when.

import type { EngineInterface } from 'claude-code'
import { KEEP_THE_END, report, withKeepInstruction } from './compaction.ts'
import { hasTypedSince } from './draft.ts'
import { measure } from './facts.ts'
import { record } from './link.ts'
import type { CompactionReason, PauseOrder } from './wire.ts'

const PING = 'pw cache ping: use no tools, do not think it over, and answer with the single word "ok".'
/** Claude Code is busy for a moment with the slash command that asked for something. */
const IDLE_LOOKS = 40
const IDLE_LOOK_MS = 50

/** A new bridge does not know what the last one ordered. */
let isCompacting = false

export async function keep($: EngineInterface, order: PauseOrder): Promise<void> {
  // Dated by its start, so that an order which a new prompt overtakes counts for the pause before that prompt.
  const [at, session] = [Date.now(), await $.session.id()]
  const reason = order.type === 'compact' ? order.reason : undefined
  let [isDone, isPutOff] = [false, false]
  let failure: string | undefined
  try {
    // The machine may have slept, or the user come back, since the order was given.
    isPutOff = !(await isFreeFor($, order)) || isCompacting
    if (Date.now() < order.before && !isPutOff) {
      if (order.type === 'compact') failure = await compact($, reason)
      isDone = order.type === 'ping' ? await ping($, session, at) : failure === undefined
    }
  } finally {
    await measure($, false)
    record($, { type: 'kept', session, at, isDone, isPutOff, reason, failure })
  }
}

export async function becomesIdle($: EngineInterface, looks = IDLE_LOOKS): Promise<boolean> {
  if (await isIdle($)) return true
  if (looks === 0) return false
  await $.clock.sleep(IDLE_LOOK_MS)
  return becomesIdle($, looks - 1)
}

/** Without the name of the call that failed, as in `pw: $.session.compact: `. */
export function messageOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/^\S+ \$\.\S+ /u, '')
}

async function isIdle($: EngineInterface): Promise<boolean> {
  const { state } = await $.session.info()
  return (state?.status ?? 'idle') === 'idle'
}

async function isFreeFor($: EngineInterface, order: PauseOrder): Promise<boolean> {
  if (order.type === 'ping') return isIdle($)
  if (order.reason === 'by_hand') return becomesIdle($)
  if (order.quietSince !== undefined && (await hasTypedSince($, order.quietSince))) return false
  return isIdle($)
}

async function ping($: EngineInterface, session: string, at: number): Promise<boolean> {
  // No `effort`: on some models another one than the session's misses the cache.
  // `$.model.fork` would send five-minute cache marks, and has no cap on its output.
  const result = await $.model.complete({ from: {}, prompt: PING, maxTokens: 1 })
  // The result does not say for how long it wrote, and only a one-hour cache is pinged.
  const usage = { ...result.usage, ephemeral_1h_input_tokens: result.usage.cache_creation_input_tokens }
  record($, { type: 'pinged', session, at, usage })
  return result.isAnswered || result.reason === 'empty-reply'
}

/** Returns why it failed or was refused, if it was. */
async function compact($: EngineInterface, reason?: CompactionReason): Promise<string | undefined> {
  isCompacting = true
  try {
    // A plugin's own compaction skips its own hook.
    const result = await $.session.compact({ instructions: withKeepInstruction(KEEP_THE_END) })
    report($, result, { trigger: 'plugin', reason })
    return result.skip
  } catch (error) {
    return messageOf(error)
  } finally {
    isCompacting = false
  }
}
