// node references.js TYPESCRIPT ROOT: what the compiler takes each name under ROOT to mean.
// Prints [path, line, name, symbols] for each. `symbols` is empty where the compiler cannot say.
const path = require("node:path");
const [compiler, root] = process.argv.slice(2);
const ts = require(compiler);

const files = ts.sys.readDirectory(root, [".ts", ".tsx"]);
const program = ts.createProgram(files, {
  strict: true,
  types: [],
  target: ts.ScriptTarget.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Node10,
});
const checker = program.getTypeChecker();
const relative = (file) => path.relative(root, file.fileName).split(path.sep).join("/");

function isTarget(node) {
  if (!node.name || !ts.isIdentifier(node.name)) return false;
  if (ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node)) return true;
  if (ts.isMethodDeclaration(node) || ts.isAccessor(node)) return ts.isClassLike(node.parent);
  const value = ts.isVariableDeclaration(node) && node.initializer;
  return Boolean(value) && (ts.isArrowFunction(value) || ts.isFunctionExpression(value));
}

function symbolOf(declaration) {
  const file = declaration.getSourceFile();
  if (!isTarget(declaration) || !files.includes(file.fileName)) return "elsewhere";
  const names = [];
  for (let node = declaration; node; node = node.parent) {
    if (isTarget(node)) names.unshift(node.name.text);
  }
  return `${relative(file)}::${names.join(".")}`;
}

function meanings(node) {
  let symbol = ts.isShorthandPropertyAssignment(node.parent)
    ? checker.getShorthandAssignmentValueSymbol(node.parent)
    : checker.getSymbolAtLocation(node);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  return [...new Set((symbol?.declarations ?? []).map(symbolOf))];
}

function isReference(node) {
  // `super(...)` calls the base class.
  if (node.kind === ts.SyntaxKind.SuperKeyword) return ts.isCallExpression(node.parent);
  if (!ts.isIdentifier(node)) return false;
  const { parent } = node;
  if (ts.isPropertyAccessExpression(parent) || ts.isShorthandPropertyAssignment(parent)) return true;
  return parent.name !== node;
}

const found = [];
function visit(node, file) {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return;
  if (isReference(node)) {
    const { line } = file.getLineAndCharacterOfPosition(node.getStart());
    found.push([relative(file), line + 1, node.getText(), meanings(node)]);
  }
  ts.forEachChild(node, (child) => visit(child, file));
}
for (const file of files.map((name) => program.getSourceFile(name))) visit(file, file);
console.log(JSON.stringify(found));
