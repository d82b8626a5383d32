/**
 * Makes each module load when it is first used, and not when it is imported.
 *
 *     import { run } from './run.js';     let run_js;
 *     export const go = () => run(1);     const go = () => (run_js ??= require('./run.js')).run(1);
 *                                         module.exports = { go };
 *
 * A command uses a small part of what it imports, and V8 then neither compiles the rest nor keeps it in the code cache.
 * It relies on what the linter holds: no import cycles, no import for its side effects, and no export that changes.
 */
import ts from 'typescript';

const { factory } = ts;

export function lazyImports(checker: ts.TypeChecker): ts.TransformerFactory<ts.SourceFile> {
  return (context) => (source) => {
    const imported = new Map<string, ts.Expression>();
    const exported: ts.ObjectLiteralElementLike[] = [];
    const modules: ts.Statement[] = [];
    const loading = (path: ts.Expression): ts.Expression => {
      const name = factory.createUniqueName('module');
      const declaration = factory.createVariableDeclaration(name);
      modules.push(factory.createVariableStatement(undefined, [declaration]));
      const load = factory.createCallExpression(factory.createIdentifier('require'), undefined, [path]);
      return factory.createBinaryExpression(name, ts.SyntaxKind.QuestionQuestionEqualsToken, load);
    };
    // Hot loops would otherwise look `LANES` up in its module at every use.
    const constantIn = (name: ts.Identifier): ts.Expression | undefined => {
      const type = checker.getTypeAtLocation(name);
      return type.isNumberLiteral() && type.value >= 0 ? factory.createNumericLiteral(type.value) : undefined;
    };
    const statements = source.statements.filter((statement) => {
      if (!ts.isImportDeclaration(statement) || !isLazy(statement.moduleSpecifier)) return true;
      const { name, namedBindings, phaseModifier } = statement.importClause ?? {};
      if (phaseModifier) return false;
      if (name || !namedBindings) throw new Error(`${source.fileName} must import by name`);
      const module = loading(statement.moduleSpecifier);
      if (ts.isNamespaceImport(namedBindings)) imported.set(namedBindings.name.text, module);
      else
        for (const { name, propertyName = name } of namedBindings.elements)
          imported.set(
            name.text,
            constantIn(name) ?? factory.createPropertyAccessExpression(module, propertyName.text),
          );
      return false;
    });

    const isImport = (symbol?: ts.Symbol): boolean => ((symbol?.flags ?? 0) & ts.SymbolFlags.Alias) !== 0;
    const visit = (node: ts.Node): ts.Node => {
      if (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) return node;
      if (ts.isVariableDeclaration(node) && namesOf(node).includes('require'))
        throw new Error(
          `${source.fileName} has a variable called require, which hides the one that loads modules`,
        );
      if (ts.isHeritageClause(node) && node.token === ts.SyntaxKind.ImplementsKeyword) return node;
      // CommonJS has no `import.meta`. The bundle's banner defines this in the place of its `url`.
      if (
        ts.isPropertyAccessExpression(node) &&
        ts.isMetaProperty(node.expression) &&
        node.name.text === 'url'
      )
        return factory.createIdentifier('importUrl');
      if (ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword)
        throw new Error(`${source.fileName} may use only the url of import.meta`);
      if (ts.isShorthandPropertyAssignment(node)) {
        const value = imported.get(node.name.text);
        const written = ts.getOriginalNode(node);
        return value && isImport(checker.getShorthandAssignmentValueSymbol(written))
          ? factory.createPropertyAssignment(node.name, value)
          : node;
      }
      if (ts.isPropertyAccessExpression(node))
        return ts.isPropertyAccessChain(node)
          ? factory.updatePropertyAccessChain(
              node,
              visit(node.expression) as ts.Expression,
              node.questionDotToken,
              node.name,
            )
          : factory.updatePropertyAccessExpression(node, visit(node.expression) as ts.Expression, node.name);
      if (!ts.isIdentifier(node)) return ts.visitEachChild(node, visit, context);
      const value = imported.get(node.text);
      return value && isImport(checker.getSymbolAtLocation(node)) ? value : node;
    };

    const body = statements.flatMap((statement): ts.Statement | [] => {
      if (ts.isInterfaceDeclaration(statement) || ts.isTypeAliasDeclaration(statement)) return [];
      if (ts.isExportDeclaration(statement)) {
        const { exportClause, moduleSpecifier, isTypeOnly } = statement;
        if (isTypeOnly) return [];
        if (!exportClause || !ts.isNamedExports(exportClause))
          throw new Error(`${source.fileName} exports no names`);
        const module = moduleSpecifier && loading(moduleSpecifier);
        for (const { name, propertyName = name, isTypeOnly } of exportClause.elements) {
          const own = imported.get(propertyName.text) ?? factory.createIdentifier(propertyName.text);
          const value = module ? factory.createPropertyAccessExpression(module, propertyName.text) : own;
          if (!isTypeOnly) exported.push(factory.createPropertyAssignment(name.text, value));
        }
        return [];
      }
      if (ts.isImportDeclaration(statement)) return statement;
      const visited = visit(statement) as ts.Statement;
      if (!ts.canHaveModifiers(visited) || !ts.getModifiers(visited)?.some(isExportKeyword)) return visited;
      for (const name of namesOf(visited)) exported.push(factory.createShorthandPropertyAssignment(name));
      return factory.replaceModifiers(
        visited,
        ts.getModifiers(visited)?.filter((each) => !isExportKeyword(each)),
      ) as ts.Statement;
    });
    const target = factory.createPropertyAccessExpression(factory.createIdentifier('module'), 'exports');
    const exports = factory.createAssignment(target, factory.createObjectLiteralExpression(exported));
    return factory.updateSourceFile(source, [
      ...modules,
      ...body,
      factory.createExpressionStatement(exports),
    ]);
  };
}

/** Packages stay as they are, so that the bundle has only the parts of them that are used. */
function isLazy(path: ts.Expression): boolean {
  return ts.isStringLiteral(path) && /^(?:\.|node:)/.test(path.text);
}

function isExportKeyword({ kind }: ts.Node): boolean {
  return kind === ts.SyntaxKind.ExportKeyword;
}

/** What a statement, or a part of one, declares. An overload's signature declares nothing. */
function namesOf(node: ts.Node): string[] {
  if (ts.isIdentifier(node)) return [node.text];
  if (ts.isVariableStatement(node)) return node.declarationList.declarations.flatMap(namesOf);
  if (ts.isObjectBindingPattern(node) || ts.isArrayBindingPattern(node))
    return [...node.elements].flatMap(namesOf);
  const { name } = node as ts.NamedDeclaration;
  return name && !(ts.isFunctionDeclaration(node) && !node.body) ? namesOf(name) : [];
}
