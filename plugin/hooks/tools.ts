// Fitted tools: tells the bridge where Claude Code places its tools, and applies what the bridge chose for the conversation.

import type { EngineInterface, ToolDescribeInput, ToolDescribeResult } from 'claude-code'
import { ask } from './link.ts'
import type { Ack, Fit } from './wire.ts'

/** Once a week the bridge reads a month's record before it answers, and gives that up sooner than this. */
const FIT_MS = 6000
const SKILLS_MS = 1000
const LAST_ROWS = 50
const UNFITTED: Fit = { hidden: [], fronted: [], skills: [] }

let fit = UNFITTED
/** Whether Claude Code itself keeps each built-in tool behind the search. */
const isBehind = new Map<string, boolean>()

/** Settles a conversation's tools before its next request. With no bridge to ask, they stay as they were. */
export async function fitTools($: EngineInterface, welcome: Ack | undefined): Promise<void> {
  if (welcome === undefined) return
  const chosen = welcome.fitsTools === true ? await askForFit($) : UNFITTED
  if (chosen === undefined || JSON.stringify(chosen) === JSON.stringify(fit)) return
  fit = chosen
  $.ui.invalidate('tool.describe')
}

export function placed(tool: ToolDescribeInput, described: ToolDescribeResult): ToolDescribeResult {
  isBehind.set(tool.tool, described.isDeferred ?? tool.isDeferred === true)
  if (fit.hidden.includes(tool.tool)) return { ...described, isDeferred: true }
  if (fit.fronted.includes(tool.tool)) return { ...described, isDeferred: false }
  return described
}

export async function fittedSkills($: EngineInterface, listing: string, agentId: string | undefined): Promise<string> {
  if (fit.skills.length === 0) return listing
  const answer = await ask($, { type: 'skills', listing, unused: fit.skills, agentId }, SKILLS_MS)
  return answer?.text ?? listing
}

async function askForFit($: EngineInterface): Promise<Fit | undefined> {
  // Estimating the context has every tool described.
  await $.session.usage({ breakdown: 'summary' })
  const names = (await $.tool.list()).map(tool => tool.name)
  const front = names.filter(name => isBehind.get(name) === false)
  const behind = names.filter(name => isBehind.get(name) === true)
  return (await ask($, { type: 'tools', front, behind, lastReply: await lastReply($) }, FIT_MS))?.fit
}

/** The id of the last reply's row. A fork starts with its parent's rows, and nothing else names the parent. */
async function lastReply($: EngineInterface): Promise<string | undefined> {
  const rows = await $.session.messages({ last: LAST_ROWS }).catch(() => [])
  if ('deny' in rows) return undefined
  return rows.filter(row => row.role === 'assistant').at(-1)?.uuid
}
