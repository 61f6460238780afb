// Starting fresh: ends the conversation as `/clear` does, and holds pw's note for the next prompt.

import type { EngineInterface, PromptSubmitInput } from 'claude-code'
import { becomesIdle, messageOf } from './keeper.ts'
import { record } from './link.ts'
import { isFromAPerson } from './stops.ts'

/** `left` is the conversation that the note is about. */
let held: { left: string; note: string } | undefined

export async function startFresh($: EngineInterface, note: string): Promise<void> {
  const left = await $.session.id()
  let failure: string | undefined
  try {
    if ((await becomesIdle($)) && left === (await $.session.id())) {
      held = { left, note }
      await $.command.run({ command: 'clear' })
    }
  } catch (error) {
    failure = messageOf(error)
  }
  const isDone = left !== (await $.session.id())
  if (!isDone) held = undefined
  record($, { type: 'fresh', left, isDone, failure })
}

/** What the model should read with a prompt. A background task's notification is not the one that the note waits for. */
export async function freshNotes($: EngineInterface, origin: PromptSubmitInput['origin']): Promise<string[]> {
  if (held === undefined || !isFromAPerson(origin)) return []
  const { left, note } = held
  return left === (await $.session.id()) ? [] : [note]
}

/** The note has gone with a prompt. */
export function dropNote(): void {
  held = undefined
}

/** A note is only for the conversation that followed its own. */
export function noteSessionEnd(session: string): void {
  if (held?.left !== session) dropNote()
}
