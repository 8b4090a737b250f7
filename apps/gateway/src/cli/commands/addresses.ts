import type { Command } from 'commander';
import type { Address } from '#inbox';
import { ApiClient, type ApiOptions, withApiOptions } from '../api-client';
import { type Columns, printRows } from '../output';

const COLUMNS: Columns<Address> = {
  ID: ({ id }) => id,
  ADDRESS: ({ address }) => address,
  CLIENT: ({ client_id }) => client_id,
  SELLER: ({ seller }) => seller,
  ENDPOINT: ({ path }) => path,
};

export function define(command: Command): void {
  withApiOptions(command.command('list', { isDefault: true }))
    .description("List every client's receiving addresses")
    .action(async (options: ApiOptions) => {
      printRows(await ApiClient.fromSettings(options).list<Address>('/addresses'), COLUMNS, options);
    });

  withApiOptions(command.command('assign <route> <address> <client-id> <seller>'))
    .description("Deliver an address's mail to one client's company")
    .action(
      async (route: string, address: string, client_id: string, seller: string, options: ApiOptions) => {
        const draft = { route, address, client_id, seller };
        printRows(
          [await ApiClient.fromSettings(options).post<Address>('/addresses', draft)],
          COLUMNS,
          options,
        );
      },
    );

  withApiOptions(command.command('release <id>'))
    .description('Stop taking mail for an address')
    .action(async (id: string, options: ApiOptions) => {
      await ApiClient.fromSettings(options).call('DELETE', `/addresses/${encodeURIComponent(id)}`);
      console.error('Released.');
    });
}
