// Applies what the bridge orders.

import type { EngineInterface } from 'claude-code'
import { setWindow } from './compaction.ts'
import { measure } from './facts.ts'
import { keep } from './keeper.ts'
import { ignore } from './link.ts'
import type { Command, Order, Route, Routes } from './wire.ts'

/** Until a bridge describes them in the user's language, so that they can at least say that there is none. */
const COMMANDS: readonly Command[] = [
  { name: 'agentes', description: 'pw' },
  { name: 'tokens-compact', description: 'pw' },
]

let routes: Routes = {}
let registered = ''

/** Claude Code takes `General Purpose` and `general_purpose` for `general-purpose`. */
function bare(type: string): string {
  return type.toLowerCase().replaceAll(/[\s_-]/g, '')
}

export function routeFor(type: string): Route {
  const keys = Object.keys(routes)
  const key = keys.find(one => one === type.toLowerCase()) ?? keys.find(one => bare(one) === bare(type))
  return routes[key ?? '*'] ?? {}
}

export async function ensureCommands($: EngineInterface): Promise<void> {
  if (registered === '') await registerCommands($, COMMANDS)
}

export async function obey($: EngineInterface, order: Order): Promise<void> {
  switch (order.type) {
    case 'settings':
      routes = order.routes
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
      void keep($, order.type, order.before).catch(ignore)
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
