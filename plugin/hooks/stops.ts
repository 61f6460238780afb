// Stopping agents and turns when the bridge orders it, and telling the model why.

import type { AgentReportResult, EngineInterface } from 'claude-code'
import { ignore } from './link.ts'

/** `claude -p` prints no notice, but it does print the answer of a command. */
export const PARTING_COMMAND = 'pw-stopped'

let parting = ''
let isPartingDue = false
/** What to do with the report of each agent that was stopped for a reason. */
const reports = new Map<string, (text: string) => AgentReportResult>()
let runningTurn: string | undefined
let hasNewPrompt = false
let typedTurnAt = 0
/** Why everything was stopped, until the model is told. */
let untold: string | undefined

/** A person has sent a prompt. Returns what the model should read with it. */
export function notePrompt(): string[] {
  const notes = untold === undefined ? [] : [untold]
  ;[hasNewPrompt, untold] = [true, undefined]
  return notes
}

/** Says whether a person's prompt began the main thread's turn. */
export function noteTurnStart(turnId: string): boolean {
  const isTyped = hasNewPrompt
  ;[runningTurn, hasNewPrompt] = [turnId, false]
  if (isTyped) typedTurnAt = Date.now()
  return isTyped
}

export function noteTurnEnd($: EngineInterface, turnId: string): void {
  if (runningTurn === turnId) runningTurn = undefined
  if (isPartingDue) void $.command.run({ command: PARTING_COMMAND }).catch(ignore)
  isPartingDue = false
}

export function partingText(): string {
  return parting
}

export async function stopAgent($: EngineInterface, agentId: string, reason?: string): Promise<void> {
  if (reason !== undefined) reports.set(agentId, text => ({ text: `${reason}\n\n${text}`.trim() }))
  await $.tool.call({ tool: 'TaskStop', task_id: agentId })
}

export async function halt($: EngineInterface, since: number, reason: string, partingWords?: string): Promise<void> {
  if (typedTurnAt > since) return
  if (partingWords !== undefined && untold === undefined) {
    parting = partingWords
    isPartingDue = true
    await $.command.register({ name: PARTING_COMMAND, description: 'pw', isHidden: true }).catch(ignore)
  }
  untold = reason
  if (runningTurn !== undefined) await $.turn.abort({ turnId: runningTurn }).catch(ignore)
  const running = (await $.agent.list()).filter(agent => ['pending', 'running', 'waiting'].includes(agent.status))
  // A report would start another turn.
  for (const { id } of running) reports.set(id, () => ({ consumed: reason }))
  await Promise.all(running.map(({ id }) => stopAgent($, id).catch(ignore)))
}

/** What its parent gets instead of an agent's own report, if pw stopped it. */
export function reportOfStopped(agentId: string, text: string): AgentReportResult | undefined {
  const report = reports.get(agentId)?.(text)
  reports.delete(agentId)
  return report
}
