// usage: node typescript.cjs COMPILER functions|refactor ROOT
const fs = require("node:fs");
const path = require("node:path");

const [compiler, action, root] = process.argv.slice(2);
const ts = require(compiler);

const files = fs
  .readdirSync(root, { recursive: true })
  .filter((name) => /\.[jt]sx?$/.test(name) && !name.endsWith(".d.ts") && !name.startsWith(".git"))
  .sort();

function parse(name) {
  const text = fs.readFileSync(path.join(root, name), "utf8");
  return ts.createSourceFile(name, text, ts.ScriptTarget.Latest, true);
}

/** A syntax tree as a list, without layout, parentheses, quote style or what `skip` names. */
function flatten(node, skip, out = []) {
  if (skip(node)) return out;
  if (ts.isParenthesizedExpression(node)) return flatten(node.expression, skip, out);
  const scoping = ts.isVariableDeclarationList(node) ? node.flags & ts.NodeFlags.BlockScoped : "";
  out.push(`<${node.kind}:${node.operator ?? scoping}`);
  if (typeof node.text === "string") out.push(node.text);
  ts.forEachChild(node, (child) => void flatten(child, skip, out));
  out.push(">");
  return out;
}

function isType(node) {
  return ts.isTypeNode(node) || ts.isTypeParameterDeclaration(node);
}

/** The node that names a function, and the one whose lines it takes up. */
function definition(node) {
  if (!ts.isFunctionLike(node) || !node.body) return undefined;
  if (ts.isConstructorDeclaration(node)) return ["constructor", node];
  if (!ts.isFunctionExpression(node) && !ts.isArrowFunction(node)) {
    return [node.name?.getText() ?? "default", node];
  }
  const parent = node.parent;
  if (ts.isBinaryExpression(parent) && parent.operatorToken.kind === ts.SyntaxKind.EqualsToken) {
    return [parent.left.getText(), parent];
  }
  return parent.initializer === node && parent.name ? [parent.name.getText(), parent] : undefined;
}

function describe(file, node, name, extent) {
  const line = (position) => file.getLineAndCharacterOfPosition(position).line + 1;
  const isOwn = (each) => each === node.name || each.kind === ts.SyntaxKind.ExportKeyword;
  const statements = [];
  const collect = (each) => {
    const kinds = [ts.isExpressionStatement, ts.isVariableStatement, ts.isReturnStatement];
    const ownsItsLines = () =>
      !file.text.slice(0, each.getStart()).split("\n").pop().trim() &&
      /^\s*(\/\/.*)?$/.test(file.text.slice(each.end).split("\n", 1)[0]);
    if ([...kinds, ts.isThrowStatement].some((is) => is(each)) && ownsItsLines()) {
      statements.push([line(each.getStart()), line(each.end), flatten(each, () => false).join()]);
    }
    ts.forEachChild(each, collect);
  };
  collect(node.body);
  return {
    path: file.fileName,
    name,
    first: line(extent.getStart()),
    last: line(extent.end),
    tree: flatten(node, isOwn).join() + (extent.parent.flags & ts.NodeFlags.BlockScoped),
    logic: flatten(node, (each) => isOwn(each) || isType(each) || ts.isModifier(each)).join(),
    body: node.body.getText().replace(/\/\*[^]*?\*\/|\/\/.*/g, "").match(/\w+/g) ?? [],
    statements,
  };
}

function functions() {
  const found = [];
  for (const file of files.map(parse)) {
    const visit = (node, prefix) => {
      const [name, extent] = definition(node) ?? [];
      if (name) found.push(describe(file, node, prefix + name, extent));
      const scope = name ?? (ts.isClassLike(node) ? node.name?.text : undefined);
      ts.forEachChild(node, (child) => visit(child, scope ? `${prefix}${scope}.` : prefix));
    };
    visit(file, "");
  }
  return found;
}

/** Renames a third of the top-level functions, moves a third, and reprints every file. */
function refactor() {
  const fates = [];
  const printer = ts.createPrinter({ removeComments: true });
  const requote = (context) => (file) => {
    const visit = (node) =>
      ts.isStringLiteral(node)
        ? ts.factory.createStringLiteral(node.text)
        : ts.visitEachChild(node, visit, context);
    return ts.visitNode(file, visit);
  };
  const write = (name, text) => {
    const file = ts.createSourceFile(name, text, ts.ScriptTarget.Latest, true);
    const printed = printer.printFile(ts.transform(file, [requote]).transformed[0]);
    fs.writeFileSync(path.join(root, name), printed);
  };
  files.map(parse).forEach((file, number) => {
    const target = path.join(path.dirname(file.fileName), `part_${number}${path.extname(file.fileName)}`);
    const [kept, moved] = [[], []];
    for (const node of file.statements) {
      let text = node.getFullText();
      let turn = 2;
      if (ts.isFunctionDeclaration(node) && node.body && node.name) {
        turn = fates.length % 3;
        const name = turn === 0 ? `step${fates.length}` : node.name.text;
        const [start, end] = [node.name.getStart() - node.pos, node.name.end - node.pos];
        text = text.slice(0, start) + name + text.slice(end);
        fates.push([
          [file.fileName, node.name.text],
          [turn === 1 ? target : file.fileName, name],
        ]);
      }
      (turn === 1 ? moved : kept).push(text);
    }
    write(file.fileName, kept.join("\n"));
    if (moved.length) write(target, moved.join("\n"));
  });
  return fates;
}

process.stdout.write(JSON.stringify({ functions, refactor }[action]()));
