// Applies what the bridge orders.

import type { EngineInterface } from 'claude-code'
import { setFallbackRoutes } from './agents.ts'
import { setBand } from './band.ts'
import { watchDraft } from './draft.ts'
import { measure } from './facts.ts'
import { startFresh } from './fresh.ts'
import { keep } from './keeper.ts'
import { hangUp, ignore } from './link.ts'
import { goOn, halt, stopAgent } from './stops.ts'
import { holdIdleCompaction, restoreAll, setWindow } from './variables.ts'
import type { Command, Order } from './wire.ts'

/** Until a bridge describes them in the user's language, so that they can at least say that there is none. */
const COMMANDS: readonly Command[] = [
  { name: 'pw', description: 'pw' },
  { name: 'agentes', description: 'pw' },
  { name: 'tokens-compact', description: 'pw' },
]

let registered = ''

export async function ensureCommands($: EngineInterface): Promise<void> {
  if (registered === '') await registerCommands($, COMMANDS)
}

export async function obey($: EngineInterface, order: Order): Promise<void> {
  switch (order.type) {
    case 'settings':
      setFallbackRoutes(order.routes)
      await Promise.all([setWindow($, order.window), registerCommands($, order.commands)])
      void measure($, true)
      break
    case 'notice':
      $.ui.log(order.text)
      break
    case 'measure':
      void measure($, false)
      break
    case 'ping':
    case 'compact':
      void keep($, order).catch(ignore)
      break
    case 'watch_draft':
      watchDraft($, order.isOn)
      break
    case 'fresh':
      // Claude Code runs a command only from a timer, away from any hook.
      $.clock.after(0, () => void startFresh($, order.note).catch(ignore))
      break
    case 'idle_compaction':
      await holdIdleCompaction($, order.isHeld)
      break
    case 'stop_agent':
      void stopAgent($, order.agentId, order.reason).catch(ignore)
      break
    case 'halt':
      void halt($, order).catch(ignore)
      break
    case 'band':
      setBand($, order.rows)
      break
    case 'go_on':
      goOn()
      break
    case 'stand_down':
      setBand($, [])
      watchDraft($, false)
      await restoreAll($)
      await hangUp($)
      break
    case 'unsaved':
      break
  }
}

async function registerCommands($: EngineInterface, commands: readonly Command[]): Promise<void> {
  const wanted = JSON.stringify(commands)
  if (wanted === registered) return
  registered = wanted
  // A name that another plugin holds is refused; `pw doctor` names that plugin.
  await Promise.all(commands.map(command => $.command.register({ ...command, immediate: true }).catch(ignore)))
}
