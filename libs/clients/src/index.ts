// Who may call: clients, their keys, budgets and credentials, and the pieces that every controller uses.
export * from './access/api-key';
export * from './access/budgets';
export * from './access/caller';
export * from './access/gatekeeper';
export * from './access/scope.decorator';
export * from './clients.module';
export * from './clients/client.dto';
export * from './clients/client.store';
export * from './credentials/credential.dto';
export * from './credentials/credentials';
export * from './http/id-param';
export * from './http/label';
export * from './http/paging';
export * from './http/request-validation';
export * from './keys/key.dto';
export * from './keys/key.store';
