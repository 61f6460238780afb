// Asks Claude Code for what the bridge wants to know.

import type { EngineInterface } from 'claude-code'
import { bandColumns } from './band.ts'
import { ignore, speakFor, tell } from './link.ts'
import { isHalted } from './stops.ts'
import { idleCompactionFrom, reassert } from './variables.ts'
import type { Fact, Reading } from './wire.ts'

/** Limits, cost and cache. `inFull` adds where it compacts and what it starts with, which takes an estimate of the whole context. */
async function reading($: EngineInterface, inFull: boolean): Promise<Reading> {
  const [{ context, ...usage }, model, percentOverride] = await Promise.all([
    inFull ? $.session.usage({ breakdown: 'summary' }).catch(() => $.session.usage()) : $.session.usage(),
    $.session.model(),
    $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE'),
  ])
  const { breakdown, tokens, window } = context
  const light = { ...usage, tokens, window, model, percentOverride }
  if (breakdown === undefined) return light
  const [setting, from, root] = await Promise.all([
    $.settings.read({ key: 'idleCompaction' }).catch(ignore),
    idleCompactionFrom($),
    $.session.root(),
  ])
  const starting = breakdown.categories.filter(category => category.kind === 'used' && category.id !== 'messages')
  return {
    ...light,
    root,
    compaction: { at: breakdown.autoCompactThreshold, whenIdle: { isOff: setting === false, from } },
    agentTypes: breakdown.agents.map(agent => agent.agentType),
    startingContext: starting.map(category => ({ id: category.id, tokens: category.tokens })),
  }
}

/** Sends a reading, dated when it was taken, and dropped if the conversation changed meanwhile. */
export function measure($: EngineInterface, inFull: boolean): Promise<void> {
  const send = async (): Promise<void> => {
    await reassert($)
    const [at, session] = [Date.now(), await $.session.id()]
    const taken = await reading($, inFull)
    if (session === (await $.session.id())) tell($, { type: 'measure', at, session, reading: taken })
  }
  return send().catch(ignore)
}

/** Introduces the conversation: at the start, after `/clear` or a resume, and to each new bridge. */
export async function hello($: EngineInterface, interactive: boolean): Promise<Fact> {
  const at = Date.now()
  const [id, { transcriptPath, state }, cwd, agents, tools, taken] = await Promise.all([
    $.session.id(),
    $.session.info(),
    $.session.root(),
    $.agent.list(),
    $.tool.list(),
    reading($, false),
  ])
  speakFor(id)
  return {
    type: 'hello',
    at,
    interactive,
    canStop: true,
    hasPwCommand: true,
    tellsOfTyping: true,
    isHalted: isHalted(),
    columns: bandColumns(),
    transcriptPath,
    state,
    cwd,
    tools: tools.map(tool => tool.name),
    agents: agents.map(({ id: agentId, type, name, description, parentId, model, status, startTime }) => ({
      agentId,
      subagentType: type,
      name,
      description,
      parentAgentId: parentId,
      model,
      status,
      startTime,
    })),
    reading: taken,
  }
}
