// go run references.go ROOT MODULE: what Go's type checker takes each name under ROOT to mean.
// ROOT holds the package whose import path is MODULE. A type error stops the program, since
// the checker's answers would then be incomplete.
package main

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"log"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var (
	root, module string
	positions    = token.NewFileSet()
	library      = importer.ForCompiler(positions, "source", nil)
	checked      = map[string]*types.Package{}
	info         = &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	// The functions, methods and package-level types under ROOT, as "path::Qualified.name".
	symbols = map[types.Object]string{}
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// place is a path under ROOT and a line. The path is empty for anything outside.
func place(pos token.Pos) (string, int) {
	at := positions.PositionFor(pos, false)
	if file, inside := strings.CutPrefix(at.Filename, root+string(filepath.Separator)); inside {
		return filepath.ToSlash(file), at.Line
	}
	return "", 0
}

// tree imports the packages under ROOT together with their tests, and others from the toolchain.
type tree struct{}

func (tree) Import(name string) (*types.Package, error) {
	folder, inside := strings.CutPrefix(name+"/", module+"/")
	if !inside {
		return library.Import(name)
	}
	if found, started := checked[name]; started && found == nil {
		return nil, errors.New("the tests of two packages import each other")
	} else if !started {
		checked[name] = nil
		found := must(build.ImportDir(filepath.Join(root, folder), 0))
		checked[name] = check(name, found.Dir, slices.Concat(found.GoFiles, found.TestGoFiles))
	}
	return checked[name], nil
}

func check(name, folder string, files []string) *types.Package {
	var parsed []*ast.File
	for _, file := range files {
		parsed = append(parsed, must(parser.ParseFile(positions, filepath.Join(folder, file), nil, 0)))
	}
	found := must((&types.Config{Importer: tree{}}).Check(name, positions, parsed, info))
	for _, each := range found.Scope().Names() {
		declare(found.Scope().Lookup(each))
	}
	return found
}

func declare(object types.Object) {
	add := func(member types.Object, prefix string) {
		file, _ := place(member.Pos())
		symbols[member] = file + "::" + prefix + member.Name()
	}
	switch object := object.(type) {
	case *types.Func:
		add(object, "")
	case *types.TypeName:
		add(object, "")
		named, ok := object.Type().(*types.Named)
		if !ok || object.IsAlias() {
			return
		}
		for i := range named.NumMethods() {
			add(named.Method(i), object.Name()+".")
		}
		if contract, ok := named.Underlying().(*types.Interface); ok {
			for i := range contract.NumExplicitMethods() {
				// In `type B A`, the methods are still A's.
				if method := contract.ExplicitMethod(i); method.Signature().Recv().Type() == named {
					add(method, object.Name()+".")
				}
			}
		}
	}
}

func visit(folder string, entry fs.DirEntry, err error) error {
	if err != nil || !entry.IsDir() {
		return err
	}
	if entry.Name() == ".git" || entry.Name() == "testdata" {
		return fs.SkipDir
	}
	found, err := build.ImportDir(folder, 0)
	if empty := new(build.NoGoError); errors.As(err, &empty) {
		return nil
	}
	name := path.Join(module, filepath.ToSlash(must(filepath.Rel(root, folder))))
	must(tree{}.Import(name))
	check(name+"_test", folder, found.XTestGoFiles)
	return err
}

// references are rows of [path, line, name, symbols].
func references() [][]any {
	rows := [][]any{}
	for name, object := range info.Uses {
		if function, ok := object.(*types.Func); ok {
			object = function.Origin()
		}
		if symbol, ok := symbols[object]; ok {
			file, line := place(name.Pos())
			rows = append(rows, []any{file, line, name.Name, []string{symbol}})
		}
	}
	return rows
}

// implementations are rows of [interface or its method, path, line, symbol, concrete].
func implementations() [][]any {
	rows := [][]any{}
	add := func(base, found types.Object, concrete bool) {
		if file, line := place(found.Pos()); file != "" && found != base && symbols[base] != "" {
			rows = append(rows, []any{symbols[base], file, line, symbols[found], concrete})
		}
	}
	var defined []*types.Named
	for _, object := range info.Defs {
		if name, ok := object.(*types.TypeName); ok && !name.IsAlias() {
			// types.Implements is not defined for a generic type that has no arguments yet.
			if named, ok := name.Type().(*types.Named); ok && named.TypeParams() == nil {
				defined = append(defined, named)
			}
		}
	}
	for _, base := range defined {
		contract, ok := base.Underlying().(*types.Interface)
		if !ok || contract.NumMethods() == 0 {
			continue
		}
		for _, each := range defined {
			if !types.Implements(each, contract) && !types.Implements(types.NewPointer(each), contract) {
				continue
			}
			add(base.Obj(), each.Obj(), !types.IsInterface(each))
			for i := range contract.NumExplicitMethods() {
				method := contract.ExplicitMethod(i)
				found, _, _ := types.LookupFieldOrMethod(each, true, method.Pkg(), method.Name())
				add(method, found, !types.IsInterface(found.(*types.Func).Signature().Recv().Type()))
			}
		}
	}
	return rows
}

func main() {
	root, module = os.Args[1], os.Args[2]
	must(0, filepath.WalkDir(root, visit))
	answer := map[string]any{"references": references(), "implementations": implementations()}
	must(0, json.NewEncoder(os.Stdout).Encode(answer))
}
