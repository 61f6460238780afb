// Stopping agents and turns when the bridge orders it, keeping them from starting again, and telling the model why.

import type { AgentReportResult, EngineInterface, PromptSubmitInput, TurnCompleteInput, TurnStartInput } from 'claude-code'
import { ask, ignore, record } from './link.ts'
import type { Halt } from './wire.ts'

/** `claude -p` prints no notice, but it does print the answer of a command. */
export const PARTING_COMMAND = 'pw-stopped'

/** A little longer than the bridge waits for the day to be counted. */
const VERDICT_MS = 6000
const QUEUED_IN_MS = 500
const LOOK_AGAIN_MS = 100
/** How many refused messages are kept for the model, besides the reason for the stop. */
const MOST_HELD = 20

/** The order that keeps everything stopped, while it holds. */
let halted: Halt | undefined
/** Settles once the bridge knows whether a cap was spent before the session began. */
let verdict: Promise<unknown> = Promise.resolve()
/** Settles once a turn that began during a stop has been aborted. */
let aborting: Promise<unknown> = Promise.resolve()
let parting = ''
let hasParted = false
let runningTurn: string | undefined
/** Claude Code does not list a workflow's agents, so they are known by their turns. */
const runningAgents = new Set<string>()
/** What to do with the report of each agent that was stopped for a reason. */
const reports = new Map<string, (text: string) => AgentReportResult>()
let typedAt = 0
let isNextTurnTyped = false
let typedCommand: string | undefined
/** Why everything was stopped, until the model is told. */
let untold: string | undefined
/** The messages that were refused during a stop, until the model is given them. */
let held: string[] = []

/** Whether a person sent it, at the terminal or from Remote Control. The SDK's prompts may be a script's. */
export function isFromAPerson(origin: PromptSubmitInput['origin']): boolean {
  return origin.kind === 'composer' || origin.kind === 'bridge'
}

export function isHalted(): boolean {
  return halted !== undefined
}

/** Asks whether a cap is spent already. With nobody at the prompt it waits, and prints why the first turn will stop. */
export async function checkCaps($: EngineInterface, isInteractive: boolean): Promise<void> {
  verdict = ask($, { type: 'may_start' }, VERDICT_MS)
  if (isInteractive) return
  await registerParting($)
  await verdict
  if (halted === undefined) return
  // The command cannot be awaited, as it runs only once the session has started, but it must be queued before the prompt.
  void printParting($)
  await $.clock.sleep(QUEUED_IN_MS)
}

/** A person's prompt lifts a stop. Any other is refused during one, and this returns why. */
export async function admit($: EngineInterface, prompt: PromptSubmitInput): Promise<string | undefined> {
  await verdict
  if (isFromAPerson(prompt.origin) && prompt.isMeta !== true) {
    noteTyped($)
    // One that is typed over a running turn may join that turn, and begin none.
    isNextTurnTyped = prompt.turnId === undefined
    return undefined
  }
  // A refused prompt would end `claude -p` with status 0, and a turn that is stopped as it starts ends it with 1.
  if (halted?.refusal === undefined) return undefined
  if (prompt.origin.kind !== 'scheduled-trigger') held = [...held, prompt.text].slice(-MOST_HELD)
  return halted.refusal
}

/** What the model should read with the first prompt after a stop. */
export function takeNotes(): string[] {
  if (halted !== undefined) return []
  const notes = held.map(text => `This arrived during the stop, and not from the user:\n${text}`)
  if (untold !== undefined) notes.unshift(untold)
  untold = undefined
  held = []
  return notes
}

export function noteCommand(name: string, origin: PromptSubmitInput['origin']): void {
  typedCommand = isFromAPerson(origin) ? `/${name}` : undefined
}

export function isTurnRunning(): boolean {
  return runningTurn !== undefined
}

/** Whether a person's prompt began the main thread's turn that is starting. */
export function isTurnTyped(): boolean {
  return isNextTurnTyped
}

/** A teammate's message and a queued prompt start a turn with no prompt to refuse. */
export async function onMainTurn($: EngineInterface, { turnId }: TurnStartInput): Promise<void> {
  runningTurn = turnId
  isNextTurnTyped = false
  // Nothing may be awaited before this: the turn's first request does not wait for `turn.start`.
  if (halted !== undefined) aborting = $.turn.abort({ turnId }).catch(ignore)
  await aborting
}

export function pendingAbort(): Promise<unknown> {
  return aborting
}

/** An agent's first request waits for this. */
export async function onAgentTurn($: EngineInterface, agentId: string): Promise<void> {
  runningAgents.add(agentId)
  const order = halted
  if (order === undefined) return
  // A skill that runs as a fork raises no prompt, and its agent is named after the command.
  const agent = (await $.agent.list()).find(({ id }) => id === agentId)
  if (typedCommand !== undefined && agent?.description === typedCommand) noteTyped($)
  else await stopInSilence($, agentId, order.reason)
}

export function onTurnEnd($: EngineInterface, turn: TurnCompleteInput): void {
  if (turn.agentId !== undefined) runningAgents.delete(turn.agentId)
  if (runningTurn === turn.turnId) runningTurn = undefined
  if (turn.reason === 'aborted' && runningTurn === undefined) void printParting($)
}

export function partingText(): string {
  return parting
}

export async function stopAgent($: EngineInterface, agentId: string, reason?: string): Promise<void> {
  if (reason !== undefined) reports.set(agentId, text => ({ text: `${reason}\n\n${text}`.trim() }))
  await $.tool.call({ tool: 'TaskStop', task_id: agentId })
}

export async function halt($: EngineInterface, order: Halt): Promise<void> {
  if (typedAt > order.since) return
  const isNew = halted === undefined
  halted = order
  untold = order.reason
  isNextTurnTyped = false
  if (isNew) typedCommand = undefined
  if (order.parting !== undefined) void registerParting($)
  if (order.letsTurnEnd === true) return
  if (order.parting === undefined || !isNew) await abortTurn($)
  else await abortUnlessAnswered($)
  const listed = (await $.agent.list()).filter(agent => ['pending', 'running', 'waiting'].includes(agent.status))
  if (halted === undefined) return
  const running = new Set([...runningAgents, ...listed.map(agent => agent.id)])
  await Promise.all([...running].map(id => stopInSilence($, id, order.reason)))
}

/** The stop is over, or there is no bridge to say when it is. */
export function goOn(): void {
  halted = undefined
  hasParted = false
}

/** What its parent gets instead of an agent's own report, if pw stopped it. */
export function reportOfStopped(agentId: string, text: string): AgentReportResult | undefined {
  const report = reports.get(agentId)?.(text)
  reports.delete(agentId)
  return report
}

function noteTyped($: EngineInterface): void {
  typedAt = Date.now()
  typedCommand = undefined
  goOn()
  record($, { type: 'typed', at: typedAt })
}

async function abortTurn($: EngineInterface): Promise<void> {
  if (runningTurn !== undefined) await $.turn.abort({ turnId: runningTurn }).catch(ignore)
}

/** A script that has its answer has not failed. A hook may yet continue its turn, so this looks again until that ends. */
async function abortUnlessAnswered($: EngineInterface, answeredAt?: number): Promise<void> {
  if (runningTurn === undefined || halted === undefined) return
  const messages = await $.session.messages().catch(() => [])
  const last = messages.at(-1)
  // A hook's feedback is not among the messages, so only a further reply shows that the turn went on.
  const hasGoneOn = answeredAt !== undefined && messages.length !== answeredAt
  if (hasGoneOn || last?.role !== 'assistant' || last.toolUses.length > 0) await abortTurn($)
  else $.clock.after(LOOK_AGAIN_MS, () => void abortUnlessAnswered($, messages.length))
}

/** A report would start another turn. */
async function stopInSilence($: EngineInterface, agentId: string, reason: string): Promise<void> {
  reports.set(agentId, () => ({ consumed: reason }))
  await stopAgent($, agentId).catch(ignore)
}

async function registerParting($: EngineInterface): Promise<void> {
  await $.command.register({ name: PARTING_COMMAND, description: 'pw', isHidden: true }).catch(ignore)
}

/** It prints once, and only with nobody at the prompt. */
async function printParting($: EngineInterface): Promise<void> {
  if (halted?.parting === undefined || hasParted) return
  hasParted = true
  parting = halted.parting
  // Nothing may be awaited before this, or the command would take its place after the exit.
  await $.command.run({ command: PARTING_COMMAND }).catch(ignore)
}

/** The conversation that follows `/clear` was not stopped, and its model must not read that it was. */
export function forgetReason(): void {
  untold = undefined
}
