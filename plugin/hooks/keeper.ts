// Carries out the cache keeper's orders. The bridge decides when.

import type { EngineInterface } from 'claude-code'
import { report, withKeepInstruction } from './compaction.ts'
import { measure } from './facts.ts'
import { record } from './link.ts'

const PING = 'pw cache ping: use no tools, do not think it over, and answer with the single word "ok".'

export async function keep($: EngineInterface, task: 'ping' | 'compact', before: number): Promise<void> {
  // Dated by its start, so that an order which a new prompt overtakes counts for the pause before that prompt.
  const [at, session] = [Date.now(), await $.session.id()]
  let [isDone, isPutOff] = [false, false]
  try {
    // The machine may have slept, or the user come back, since the order was given.
    const { state } = await $.session.info()
    isPutOff = (state?.status ?? 'idle') !== 'idle'
    if (Date.now() < before && !isPutOff) {
      isDone = await (task === 'ping' ? ping($, session, at) : compact($))
    }
  } finally {
    await measure($, false)
    record($, { type: 'kept', session, at, isDone, isPutOff })
  }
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

async function compact($: EngineInterface): Promise<boolean> {
  // A plugin's own compaction skips its own hook.
  const result = await $.session.compact({ instructions: withKeepInstruction() })
  report($, result, 'plugin')
  return result.skip === undefined
}
