// For the build: finds the names of properties that chat.js may shorten, because nothing outside of it can see them.
//
// Those are the members of our own classes, and the functions in our own objects. Plain data keeps its names, since it
// may be sent or stored. The minifier goes by name alone, so one other use of a name is enough to keep it everywhere.

import { dirname, join } from "node:path";
import ts from "typescript";

const isOurs = (node: ts.Node) => !/node_modules|\/contract\.ts$|\.generated\.ts$/.test(node.getSourceFile().fileName);

function programOf(entry: string) {
  const folder = dirname(entry);
  const { config } = ts.readConfigFile(join(folder, "tsconfig.json"), ts.sys.readFile);
  return ts.createProgram([entry], ts.parseJsonConfigFileContent(config, ts.sys, folder).options);
}

export function internalNames(entry: string) {
  const program = programOf(entry);
  const checker = program.getTypeChecker();
  const defined = new Set<string>();
  const kept = new Set<string>();

  const isFunction = (node: ts.Node) => checker.getTypeAtLocation(node).getNonNullableType().getCallSignatures()[0];
  const isOurMember = (type: ts.Type | undefined, name: string) =>
    type?.getNonNullableType().getProperty(name)?.declarations?.every(isOurs);

  /** For an object whose properties are looked up by a string. */
  function keepAllOf(object: ts.Node) {
    const type = checker.getTypeAtLocation(object).getNonNullableType();
    for (const each of type.isUnion() ? type.types : [type])
      for (const { name } of each.getProperties()) kept.add(name);
  }

  function visit(node: ts.Node) {
    ts.forEachChild(node, visit);
    if (ts.isElementAccessExpression(node)) keepAllOf(node.expression);
    if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.InKeyword) keepAllOf(node.right);
    if (!ts.isIdentifier(node)) return;
    const { parent, text: name } = node;
    const owner = parent.parent;
    const isItsName = (parent as ts.NamedDeclaration).name === node;

    if (isItsName && ts.isClassLike(owner)) {
      defined.add(name);
    } else if (isItsName && ts.isObjectLiteralExpression(owner)) {
      const expected = checker.getContextualType(owner);
      const isInternal = isFunction(parent) && (!expected || isOurMember(expected, name));
      (isInternal ? defined : kept).add(name);
    } else if (isItsName && ts.isPropertySignature(parent)) {
      if (!isFunction(parent)) kept.add(name);
    } else if (isItsName && ts.isPropertyAccessExpression(parent)) {
      if (!isOurMember(checker.getTypeAtLocation(parent.expression), name)) kept.add(name);
    } else if (ts.isBindingElement(parent) && ts.isObjectBindingPattern(owner)) {
      const isKey = node === (parent.propertyName ?? parent.name);
      if (isKey && !isOurMember(checker.getTypeAtLocation(owner), name)) kept.add(name);
    }
  }

  for (const file of program.getSourceFiles()) if (isOurs(file)) visit(file);
  return [...defined].filter((name) => !kept.has(name));
}

/** The custom properties that `contract.ts` promises to other scripts. */
const SHARED_VARIABLES = ["--accent", "--on-accent", "--raised", "--text", "--muted"];

/** Gives each of the other CSS custom properties a name of one letter. */
export function shortenVariables(code: string) {
  const variable = /(?<=[{;("`])--[a-z][a-z-]+/g;
  const own = [...new Set(code.match(variable))].filter((name) => !SHARED_VARIABLES.includes(name));
  return code.replace(variable, (name) => (own.includes(name) ? `--${(10 + own.indexOf(name)).toString(36)}` : name));
}
