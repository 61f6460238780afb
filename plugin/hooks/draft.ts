// Tells the bridge when the user types, while a break may come. It looks at the prompt box once a second, because a
// hook on each key would slow all typing down, with breaks on or off.

import type { EngineInterface } from 'claude-code'
import { ignore, tell } from './link.ts'

const EVERY_MS = 1000
/** An empty box. So a draft that is there when the watch begins counts as just typed. */
const EMPTY = '0 '

let timer: { cancel: () => void } | undefined
let seen = EMPTY
let typedAt = 0

export function watchDraft($: EngineInterface, isOn: boolean): void {
  timer?.cancel()
  seen = EMPTY
  timer = isOn ? $.clock.every(EVERY_MS, () => void look($).catch(ignore)) : undefined
}

export async function hasTypedSince($: EngineInterface, since: number): Promise<boolean> {
  await look($)
  return typedAt > since
}

async function look($: EngineInterface): Promise<void> {
  const { text, cursor } = await $.prompt.read()
  const box = `${cursor} ${text}`
  if (box === seen) return
  seen = box
  typedAt = Date.now()
  tell($, { type: 'draft_changed', at: typedAt })
}
