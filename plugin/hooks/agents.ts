// Whether an agent may start, and what it runs on.

import type { EngineInterface } from 'claude-code'
import { ask } from './link.ts'
import type { Launch, Route, Routes } from './wire.ts'

const ROUTE_MS = 500

let fallback: Routes = {}

export function setFallbackRoutes(routes: Routes): void {
  fallback = routes
}

/** The bridge decides. While it is away, or if it is too old to be asked, its last table does. */
export async function routeFor($: EngineInterface, launch: Launch): Promise<Route & { refusal: string | undefined }> {
  const answer = await ask($, { type: 'route', ...launch }, ROUTE_MS)
  // The bridge has matched the user's spellings with Claude Code's names, and gives those in lower case.
  const type = launch.agentType.toLowerCase()
  return { ...(answer?.route ?? fallback[Object.hasOwn(fallback, type) ? type : '*']), refusal: answer?.error }
}
