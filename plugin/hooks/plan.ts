// The `plan` tool, for models that have no list of their own. Its text is constant: a change would break the cache.

import type { EngineInterface, PromptComposeSection, ToolSpec } from 'claude-code'
import { record } from './link.ts'

export const PLAN_TOOL = 'mcp__pw__plan'

const SPEC: ToolSpec = {
  name: 'plan',
  description: 'Shows the user your plan and its progress. Send the whole list of steps each time.',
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

export const PLAN_SECTION: PromptComposeSection = {
  id: 'pw:plan',
  scope: 'session',
  text:
    `For work of three steps or more, call ${PLAN_TOOL} with the steps before you start, and again whenever ` +
    'one starts or ends. Keep each title short and unchanged, with one step in progress at a time.',
}

let isRegistered = false
let isOffered = false

export function isPlanOffered(): boolean {
  return isOffered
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
