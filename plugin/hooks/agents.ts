// What an agent runs on, and stopping one.

import type { EngineInterface } from 'claude-code'
import { ask } from './link.ts'
import type { Launch, Route, Routes } from './wire.ts'

const ROUTE_MS = 500

let fallback: Routes = {}

export function setFallbackRoutes(routes: Routes): void {
  fallback = routes
}

/** The bridge decides. While it is away, or if it is too old to be asked, its last table does. */
export async function routeFor($: EngineInterface, launch: Launch): Promise<Route> {
  const answer = await ask($, { type: 'route', ...launch }, ROUTE_MS)
  const type = launch.agentType.toLowerCase()
  return answer?.route ?? fallback[Object.hasOwn(fallback, type) ? type : '*'] ?? {}
}

export async function stopAgent($: EngineInterface, agentId: string): Promise<void> {
  await $.tool.call({ tool: 'TaskStop', task_id: agentId })
}
