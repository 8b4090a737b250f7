// Lets `npm start` and `npm test` work alone on a fresh clone: installs when needed, then builds.
const { execSync } = require('node:child_process');
const { statSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '..');
const run = (command) => execSync(command, { cwd: root, stdio: 'inherit' });
const modified = (file) => statSync(join(root, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  console.error('Installing dependencies. This happens once, and takes about a minute.');
  run('npm ci --include=dev --ignore-scripts --loglevel=error');
}
if (!modified('dist')) console.error('Building for the first time.');
run('npm run --silent build');
