// Loaded into every spec and child process. A `test` or `live` client makes the gateway call its authority
// in the background, and no test may reach one.
const dns = require('node:dns/promises');

dns.lookup = async (hostname, { all } = {}) => {
  if (hostname !== 'localhost' && hostname !== '127.0.0.1') {
    throw Object.assign(new Error(`Tests resolve no outside name: ${hostname}`), { code: 'ENOTFOUND' });
  }
  const loopback = { address: '127.0.0.1', family: 4 };
  return all ? [loopback] : loopback;
};
