const { findPostgres, startCluster } = require('./postgres-cluster');

/** Jest's global set-up: gives the run a PostgreSQL server, unless TEST_DATABASE_URL names one. */
module.exports = async () => {
  if (process.env.TEST_DATABASE_URL) return;
  if (!findPostgres()) {
    process.stderr.write('\nPostgreSQL is not installed, so the tests use the embedded database.\n');
    return;
  }
  const cluster = await startCluster();
  process.env.TEST_DATABASE_URL = cluster.url;
  process.once('exit', cluster.remove);
  // A signal would otherwise end the run without an exit event.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
};
