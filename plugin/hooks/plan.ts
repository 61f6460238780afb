// The `plan` tool, for models that have no list of their own. Its text is constant: a change would break the cache.

import type { EngineInterface, PromptComposeSection, ToolSpec } from 'claude-code'
import { record } from './link.ts'

export const PLAN_TOOL = 'mcp__pw__plan'

const GUIDANCE =
  `For work of three steps or more, call ${PLAN_TOOL} with the steps before you start, and again whenever ` +
  'one starts or ends. Keep each title short and unchanged, with one step in progress at a time.'

const SPEC: ToolSpec = {
  name: 'plan',
  // The guidance is here too, since on Team accounts a plugin cannot add to the system prompt.
  description: `Shows the user your plan and its progress. Send the whole list of steps each time. ${GUIDANCE}`,
  isDeferred: false,
  inputSchema: {
    type: 'object',
    required: ['steps'],
    properties: {
      steps: {
        type: 'array',
        items: {
          type: 'object',
          required: ['title', 'status'],
          properties: {
            title: { type: 'string' },
            status: { type: 'string', enum: ['pending', 'in_progress', 'completed'] },
          },
        },
      },
    },
  },
}

export const PLAN_SECTION: PromptComposeSection = { id: 'pw:plan', scope: 'session', text: GUIDANCE }

let isRegistered = false
let isOffered = false

export function isPlanOffered(): boolean {
  return isOffered
}

/** A call in one line, such as `Plan 1/3 · Write the tests`. Its input may be of any shape, or still arriving. */
export function planLine(input: unknown): string {
  const { steps } = Object(input)
  const all: { title?: unknown; status?: unknown }[] = Array.isArray(steps) ? steps.map(step => Object(step)) : []
  const done = all.filter(step => step.status === 'completed').length
  const title = all.find(step => step.status === 'in_progress')?.title
  return `Plan ${done}/${all.length}${typeof title === 'string' ? ` · ${title.replaceAll(/[\p{Cc}\s]+/gu, ' ')}` : ''}`
}

/** Settles, before a conversation's next request, whether it has the tool. */
export async function offerPlan($: EngineInterface, offer: boolean): Promise<void> {
  if (offer && !isRegistered) {
    await $.tool.register(SPEC)
    isRegistered = true
  }
  if (isRegistered && offer !== isOffered) $.ui.invalidate('tool.offer')
  isOffered = offer
  if (offer) record($, { type: 'plan_tool' })
}
