// The variables of Claude Code's that pw sets. Children and a reloaded plugin inherit pw's value, so the user's own is
// kept in a second variable. Claude Code wants each name as a literal in the call.

import type { EngineInterface, EnvSetResult } from 'claude-code'
import { record } from './link.ts'

/** Stands for a variable that the process started without. */
const UNSET = 'unset'
/** More than any context. */
const NEVER = '9999999'

let window: string | undefined
let isIdleCompactionHeld = false
let hasToldOfDenial = false

function usersOwn(kept: string): string | undefined {
  return kept === UNSET ? undefined : kept
}

/** Whether a variable was set. An organisation's policy can deny that, and the bridge is told of the first time. */
async function wasSet($: EngineInterface, variable: string, setting: Promise<EnvSetResult>): Promise<boolean> {
  // Claude Code's own denial resolves, and a policy plugin's rejects.
  const { deny } = await setting.catch((error: unknown) => ({ deny: String(error) }))
  if (deny === undefined) return true
  if (!hasToldOfDenial) record($, { type: 'denied', variable, reason: deny })
  hasToldOfDenial = true
  return false
}

/** Sets Claude Code's compaction window, or with none restores the one that the process started with. */
export async function setWindow($: EngineInterface, wanted?: string): Promise<void> {
  window = wanted
  let original = await $.env.get('PW_ORIGINAL_COMPACT_WINDOW')
  if (original === undefined) {
    if (wanted === undefined) return
    original = (await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW')) ?? UNSET
    if (!(await wasSet($, 'PW_ORIGINAL_COMPACT_WINDOW', $.env.set('PW_ORIGINAL_COMPACT_WINDOW', original)))) return
  }
  const setting = $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', wanted ?? usersOwn(original))
  await wasSet($, 'CLAUDE_CODE_AUTO_COMPACT_WINDOW', setting)
}

/** Keeps Claude Code from compacting by itself in a pause, or lets it again. */
export async function holdIdleCompaction($: EngineInterface, isHeld: boolean): Promise<void> {
  isIdleCompactionHeld = isHeld
  if ((await $.env.get('PW_ORIGINAL_IDLE_COMPACT')) === undefined && !isHeld) return
  const original = await idleCompactionFrom($)
  if (!(await wasSet($, 'PW_ORIGINAL_IDLE_COMPACT', $.env.set('PW_ORIGINAL_IDLE_COMPACT', original ?? UNSET)))) return
  const setting = $.env.set('CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS', isHeld ? NEVER : original)
  await wasSet($, 'CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS', setting)
}

/** The user's own value for the context from which Claude Code compacts in a pause. */
export async function idleCompactionFrom($: EngineInterface): Promise<string | undefined> {
  const original = await $.env.get('PW_ORIGINAL_IDLE_COMPACT')
  return original === undefined ? $.env.get('CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS') : usersOwn(original)
}

/** Whenever Claude Code saves its settings, as `/model` does, it applies their variables again, over pw's. */
export async function reassert($: EngineInterface): Promise<void> {
  if (window !== undefined && window !== (await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW'))) await setWindow($, window)
  if (isIdleCompactionHeld && NEVER !== (await $.env.get('CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS'))) {
    // The hold may have ended while the variable was read.
    await holdIdleCompaction($, isIdleCompactionHeld)
  }
}

export async function restoreAll($: EngineInterface): Promise<void> {
  await Promise.all([setWindow($), holdIdleCompaction($, false)])
}
