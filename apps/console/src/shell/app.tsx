import { QueryClientProvider, useQuery } from '@tanstack/preact-query';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Router } from 'wouter-preact';
import { api, dataOf } from '../api/client';
import { createQueryClient, MeContext } from '../api/queries';
import { session, signOut } from '../api/session';
import { useStore } from '../lib/store';
import { Overlays } from '../ui/overlays';
import { Loaded } from '../ui/states';
import { Pages } from './pages';
import { Sidebar } from './sidebar';
import { SignIn } from './sign-in';

export function App(): VNode {
  const current = useStore(session);
  return (
    <Router base="/console">{current ? <Workspace key={current.clientId ?? 'own'} /> : <SignIn />}</Router>
  );
}

/** Each client gets a cache of its own, so that one's data never shows under another's name. */
function Workspace(): VNode {
  const [queries] = useState(createQueryClient);
  return (
    <QueryClientProvider client={queries}>
      <Shell />
    </QueryClientProvider>
  );
}

function Shell(): VNode {
  const me = useQuery({ queryKey: ['me'], queryFn: () => dataOf(api.GET('/me')) });
  if (!me.data) {
    return (
      <main class="gate">
        <Loaded query={me}>{() => null}</Loaded>
        {me.error && <button onClick={() => signOut()}>Sign out</button>}
      </main>
    );
  }
  return (
    <MeContext.Provider value={me.data}>
      <div class="shell">
        <a class="skip" href="#content">
          Skip to the content
        </a>
        <Sidebar />
        <Pages />
      </div>
      <Overlays />
    </MeContext.Provider>
  );
}
