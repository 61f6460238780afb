// pw's hooks. They forward facts and apply orders: every decision and figure is `pw bridge`'s.
// None is on the path of each request (`turn.step`, `session.append`), where even an empty one slows Claude Code.
// Only where caps stop work does one guard a turn's first request.

import type { EngineInterface, Register } from 'claude-code'
import { routeFor } from './agents.ts'
import { bandFor, setBand, tellColumnsAgain } from './band.ts'
import { holdSummary, report, withKeepInstruction } from './compaction.ts'
import { watchDraft } from './draft.ts'
import { hello, measure } from './facts.ts'
import { dropNote, freshNotes, noteSessionEnd } from './fresh.ts'
import { NO_BRIDGE, ask, close, connect, ignore, record, runPw, tell } from './link.ts'
import type { Peer } from './link.ts'
import { ensureCommands, obey } from './orders.ts'
import { PLAN_SECTION, PLAN_TOOL, isPlanOffered, offerPlan, planLine } from './plan.ts'
import {
  PARTING_COMMAND,
  admit,
  checkCaps,
  forgetReason,
  goOn,
  isTurnRunning,
  isTurnTyped,
  noteCommand,
  onAgentTurn,
  onMainTurn,
  onTurnEnd,
  partingText,
  pendingAbort,
  reportOfStopped,
  takeNotes,
} from './stops.ts'
import { fitTools, fittedSkills, placed } from './tools.ts'
import { holdIdleCompaction, restoreAll } from './variables.ts'
import type { Ack } from './wire.ts'

const HELLO_MS = 2000
const COMMAND_MS = 3000
const PLAN_MS = 500
/** Of the 1.5 s that all plugins share when a session ends. */
const END_MS = 600
/** More of a prompt than pw ever shows. */
const PROMPT_CHARACTERS = 2000

let isInteractive = false

async function start($: EngineInterface): Promise<Ack | undefined> {
  // A session that was started from another inherits its hold.
  await holdIdleCompaction($, false).catch(ignore)
  const peer: Peer = {
    hello: () => hello($, isInteractive),
    onOpen: () => tellColumnsAgain($),
    obey: order => obey($, order),
    onLost: () => {
      goOn()
      setBand($, [])
      watchDraft($, false)
      return holdIdleCompaction($, false)
    },
  }
  const welcome = await connect($, peer, HELLO_MS)
  await Promise.all([ensureCommands($), offerPlan($, welcome?.offerPlan === true)])
  await fitTools($, welcome)
  if (welcome?.hasCaps === true) await checkCaps($, isInteractive)
  return welcome
}

async function follow($: EngineInterface): Promise<void> {
  const welcome = await ask($, await hello($, isInteractive), HELLO_MS)
  await offerPlan($, welcome?.offerPlan ?? isPlanOffered())
  await fitTools($, welcome)
  if (welcome?.hasCaps === true) await checkCaps($, isInteractive)
  void measure($, true)
}

export const register: Register = on => {
  on('session.start', async ($, e, next) => {
    isInteractive = e.isInteractive
    const welcome = await start($).catch(ignore)
    // An abort races with the turn's first request, and loses on a busy machine. Only those who ask for stops pay for this.
    if (welcome?.stopsAtCaps === true) {
      on('turn.step', { index: 0 }, async function* (_$, step, send) {
        await pendingAbort()
        return yield* send(step)
      })
    }
    return next(e)
  })

  on('session.load', async ($, e, next) => {
    const before = await $.session.id()
    const result = await next(e)
    if (e.messages !== undefined && result.id === before) {
      record($, { type: 'rewound', tokens: (await $.session.usage()).context.tokens })
    }
    await follow($).catch(ignore)
    return result
  })

  on('session.end', async ($, e, next) => {
    forgetReason()
    noteSessionEnd(e.sessionId)
    if (e.reason !== 'clear' && e.reason !== 'resume') close()
    const hasQuit = isInteractive && (e.reason === 'prompt_input_exit' || e.reason === 'logout')
    if (hasQuit) await runPw($, ['resume', '--has-quit', '--', e.sessionId]).catch(ignore)
    if (e.reason === 'unload') await restoreAll($)
    await measure($, false)
    await ask($, { type: 'end', session: e.sessionId, reason: e.reason }, END_MS)
    return next(e)
  })

  on('session.state', ($, e, next) => {
    tell($, { type: 'state', state: e })
    // Slash commands and dialogs, which can change the model or auto-compaction, also end in `idle`.
    if (e.status === 'idle') void measure($, true)
    return next(e)
  })

  on('session.measure', ($, e, next) => {
    void measure($, false)
    return next(e)
  })

  on('classic.PostModelSwitch', async ($, e, next) => {
    const result = await next(e)
    void measure($, true)
    return result
  })

  on('prompt.submit', async ($, e, next) => {
    const at = Date.now()
    const refusal = await admit($, e)
    if (refusal !== undefined) return { drop: refusal }
    const fresh = await freshNotes($, e.origin)
    const notes = [...takeNotes(), ...fresh]
    const result = await next(notes.length === 0 ? e : { ...e, context: [...(e.context ?? []), ...notes] })
    if (fresh.length > 0 && result.drop === undefined) dropNote()
    // A prompt typed over a running turn gets its id later, and the transcript tells of it.
    if (e.turnId === undefined && result.drop === undefined) {
      const { promptId } = await $.session.info()
      const text = e.text.slice(0, PROMPT_CHARACTERS)
      record($, { type: 'prompt', at, promptId, text, origin: e.origin.kind, isCommand: e.command !== undefined })
    }
    return result
  })

  on('turn.start', async ($, e, next) => {
    const isTyped = e.agentId === undefined && isTurnTyped()
    const checked = e.agentId === undefined ? onMainTurn($, e) : onAgentTurn($, e.agentId)
    record($, { type: 'turn_start', turnId: e.turnId, agentId: e.agentId, isTyped })
    await checked.catch(ignore)
    return next(e)
  })

  on('turn.complete', async ($, e, next) => {
    onTurnEnd($, e)
    record($, { type: 'turn_end', turnId: e.turnId, agentId: e.agentId, reason: e.reason, usage: e.usage })
    // `claude -p` ends its children before `session.end`, so this may be the last chance to send the cost.
    if (!isInteractive && e.agentId === undefined) await measure($, false)
    return next(e)
  })

  on('agent.spawn', async ($, e, next) => {
    const at = Date.now()
    const isFixed = e.fork || e.workflow !== undefined || e.resume !== undefined
    const launch = { agentType: e.subagentType, model: e.model, parentModel: e.parentModel, resumes: e.resume?.agentId }
    const route = await routeFor($, launch)
    if (route.refusal !== undefined) return { deny: route.refusal }
    const model = isFixed ? undefined : route.model
    const result = await next(model === undefined ? e : { ...e, model })
    const { subagentType, name, description, parentAgentId } = e
    const routedFrom = model === undefined ? undefined : e.parentModel
    const agent = { agentId: result.agentId, model: result.model, subagentType, name, description, parentAgentId }
    record($, { type: 'spawn', at, ...agent, routedFrom })
    return result
  })

  on('agent.report', (_$, e, next) => reportOfStopped(e.agentId, e.text) ?? next(e))

  on('tool.call', { tool: 'Agent' }, async ($, e, next) => {
    const agentType = e.subagent_type ?? 'general-purpose'
    const effort = agentType === 'fork' ? undefined : (await routeFor($, { agentType, effort: e.effort })).effort
    return next(effort === undefined ? e : { ...e, effort })
  })

  on('classic.PermissionRequest', ($, e, next) => {
    tell($, { type: 'permission', agentId: e.agent_id, tool: e.tool_name, input: e.tool_input })
    return next(e)
  })

  on('session.compact', async ($, e, next) => {
    const result = await next(e.agentId === undefined ? { ...e, instructions: withKeepInstruction(e.instructions) } : e)
    report($, result, { trigger: e.trigger, agentId: e.agentId })
    return result
  })

  on('classic.PostCompact', (_$, e, next) => {
    if (e.agent_id === undefined) holdSummary(e.compact_summary)
    return next(e)
  })

  on('command.run', { command: ['pw', 'agentes', 'tokens-compact'] }, async ($, e) => {
    const { command, args, presentation } = e
    const answer = await ask($, { type: 'command', command, args, columns: presentation.columns }, COMMAND_MS)
    // Claude Code holds a command's answer back until the reply that is under way has come.
    if (answer?.error !== undefined && isTurnRunning()) $.ui.toast(answer.error)
    return { text: answer?.error ?? answer?.text ?? NO_BRIDGE, isTextDisplayOnly: true }
  })

  on('command.run', { command: PARTING_COMMAND }, () => ({ text: partingText(), isTextDisplayOnly: true }))

  on('command.run', async ($, e, next) => {
    noteCommand(e.command, e.origin)
    const result = await next(e)
    // `/btw` spends outside any turn.
    void measure($, false)
    return result
  })

  on('tool.describe', { provider: { plugin: 'engine' } }, async (_$, e, next) => placed(e, await next(e)))

  on('prompt.attachment', { type: 'skill_listing' }, async ($, e, next) =>
    next({ ...e, text: await fittedSkills($, e.text, e.agentId) }),
  )

  on('tool.offer', { tool: PLAN_TOOL }, (_$, e) => ({ isOffered: isPlanOffered() && e.agentId === undefined }))

  on('prompt.compose', { tools: PLAN_TOOL }, async (_$, e, next) => {
    const { sections } = await next(e)
    return { sections: isPlanOffered() ? [...sections, PLAN_SECTION] : sections }
  })

  on('tool.call', { tool: PLAN_TOOL }, async ($, e) => {
    const answer = await ask($, { type: 'plan', call: e }, PLAN_MS)
    return answer?.error === undefined ? { result: 'ok' } : { deny: answer.error }
  })

  on('ui.render', { component: 'AbovePrompt', surface: 'terminal' }, ($, e, next) => {
    const rows = bandFor($, e.props.bodyColumns)
    if (rows.length === 0 || e.props.hasSurvey) return next(e)
    const { Box, Text } = $.ui.resolve(e)
    const lines = rows.map(row =>
      Text({ wrap: 'truncate', children: row.map(({ text, ...style }) => Text({ ...style, children: text })) }),
    )
    return Box({ flexDirection: 'column', children: lines })
  })

  on('ui.render', { component: 'ToolUse', props: { tool: PLAN_TOOL } }, ($, e, next) => {
    if (e.props.isErrored || e.props.isExpanded === true) return next(e)
    return $.ui.resolve(e).Text({ dimColor: true, wrap: 'truncate', children: `  ${planLine(e.props.input)}` })
  })

  on('ui.render', { component: 'ToolResult', props: { tool: PLAN_TOOL } }, ($, e, next) =>
    e.props.isErrored ? next(e) : $.ui.resolve(e).Box({}),
  )
}
