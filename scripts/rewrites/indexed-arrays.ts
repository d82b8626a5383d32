/**
 * Makes code read arrays by index where the source iterates over them.
 *
 *     for (const x of xs) use(x);    for (let i = 0, a = xs; i < a.length; i++) { const x = a[i]; use(x); }
 *     const [a, b] = [p, q];         const a = p, b = q;
 *     const [a, , b] = xs;           const { 0: a, 2: b } = xs;
 *     xs.flatMap(f)                  flatMapped(xs, f)
 *
 * The iterator protocol takes several times the bytecode. That is slow until V8 has optimized it, and slow to optimize,
 * and a command spends most of its time in those two states. Only what the type checker knows to be an array is changed.
 */
import ts from 'typescript';

const { factory } = ts;
const TYPED_ARRAY = /^(?:Big)?(?:Int|Uint|Float)\d+Array$/;

export function indexedArrays(checker: ts.TypeChecker): ts.TransformerFactory<ts.SourceFile> {
  const isArray = (type: ts.Type): boolean =>
    type.isUnion()
      ? type.types.every(isArray)
      : checker.isArrayType(type) ||
        checker.isTupleType(type) ||
        TYPED_ARRAY.test(type.getSymbol()?.name ?? '');
  const holdsArray = (node: ts.Node): boolean => isArray(checker.getTypeAtLocation(node));

  const isFlatMap = ({ expression, arguments: args }: ts.CallExpression): boolean =>
    args.length === 1 &&
    ts.isPropertyAccessExpression(expression) &&
    expression.name.text === 'flatMap' &&
    !ts.isOptionalChain(expression) &&
    holdsArray(expression.expression);

  return (context) => {
    const visit = (written: ts.Node): ts.VisitResult<ts.Node> => {
      if (ts.isVariableDeclaration(written)) {
        const pairs = pairsIn(written);
        if (pairs) return pairs.map((pair) => ts.visitEachChild(pair, visit, context));
      }
      // Types are known for the nodes as they are written, not for those with changed children.
      const node = ts.visitEachChild(written, visit, context);
      if (ts.isForOfStatement(written) && holdsArray(written.expression))
        return counted(node as ts.ForOfStatement);
      if (ts.isArrayBindingPattern(written) && holdsArray(written))
        return keyed(node as ts.ArrayBindingPattern);
      if (ts.isCallExpression(written) && isFlatMap(written)) {
        const { expression, arguments: args } = node as ts.CallExpression;
        const array = (expression as ts.PropertyAccessExpression).expression;
        return factory.createCallExpression(factory.createIdentifier('flatMapped'), undefined, [
          array,
          ...args,
        ]);
      }
      return node;
    };
    return (source) => ts.visitEachChild(source, visit, context);
  };
}

/** Of `[a, b] = [p, q]`. */
function pairsIn({ name, initializer }: ts.VariableDeclaration): ts.VariableDeclaration[] | undefined {
  if (!ts.isArrayBindingPattern(name) || !initializer || !ts.isArrayLiteralExpression(initializer))
    return undefined;
  const pairs = name.elements.flatMap((element, at) => {
    const value = initializer.elements[at] as ts.Expression | undefined;
    const isPlain = ts.isBindingElement(element) && !element.dotDotDotToken && !element.initializer;
    return isPlain && value && !ts.isSpreadElement(value) && !ts.isOmittedExpression(value)
      ? factory.createVariableDeclaration(element.name, undefined, undefined, value)
      : [];
  });
  return pairs.length === name.elements.length && pairs.length === initializer.elements.length
    ? pairs
    : undefined;
}

function keyed(pattern: ts.ArrayBindingPattern): ts.BindingPattern {
  const elements = pattern.elements.flatMap((element, at) =>
    ts.isBindingElement(element) ? { element, at } : [],
  );
  if (elements.some(({ element }) => element.dotDotDotToken)) return pattern;
  return factory.createObjectBindingPattern(
    elements.map(({ element: { name, initializer }, at }) =>
      factory.createBindingElement(undefined, factory.createNumericLiteral(at), name, initializer),
    ),
  );
}

function counted(loop: ts.ForOfStatement): ts.Statement {
  const { initializer, expression, statement, awaitModifier } = loop;
  if (awaitModifier || !ts.isVariableDeclarationList(initializer)) return loop;
  const [index, array] = ['index', 'array'].map((name) => factory.createUniqueName(name));
  const declare = (name: ts.BindingName, value: ts.Expression): ts.VariableDeclaration =>
    factory.createVariableDeclaration(name, undefined, undefined, value);
  const item = declare(initializer.declarations[0].name, factory.createElementAccessExpression(array, index));
  return factory.createForStatement(
    factory.createVariableDeclarationList(
      [declare(index, factory.createNumericLiteral(0)), declare(array, expression)],
      ts.NodeFlags.Let,
    ),
    factory.createLessThan(index, factory.createPropertyAccessExpression(array, 'length')),
    factory.createPostfixIncrement(index),
    factory.createBlock([
      factory.createVariableStatement(undefined, factory.updateVariableDeclarationList(initializer, [item])),
      statement,
    ]),
  );
}
