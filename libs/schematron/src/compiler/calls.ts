import { unsupported } from '../error';
import type { ExprOf } from '../xpath/ast';
import { converted, declared, type Code } from './code';
import { join, js } from './js';
import { LIBRARY } from './library';
import type { Scope } from './scope';

export function compileCall({ name, args }: ExprOf<'call'>, scope: Scope): Code {
  const values = args.map((argument) => scope.compile(argument));
  const defined = scope.compiler.functions.get(`${name}#${args.length}`);
  if (defined) {
    const passed = defined.parameters.map((type, at) => converted(values[at]!, type).js);
    return declared(defined.returns, js`${defined.name}(${join(passed)})`);
  }
  const builtIn = LIBRARY.get(name);
  if (!builtIn || args.length < builtIn.fewest || args.length > builtIn.most) {
    return unsupported(`The function ${name}() with ${args.length} argument(s)`);
  }
  return builtIn.compile(values, scope);
}
