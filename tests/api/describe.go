// Prints what the packages of a Go module export, as they are built without cgo.
package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
)

type known map[string]*types.Package

var files = token.NewFileSet()
var standard = importer.ForCompiler(files, "source", nil)

func (k known) Import(path string) (*types.Package, error) {
	if found, ok := k[path]; ok {
		return found, nil
	}
	return standard.Import(path)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The names of parameters and results are no part of the interface.
var parameter = regexp.MustCompile(`([(,] ?)\w+ `)

func describe(object types.Object, prefix string) {
	if !object.Exported() {
		return
	}
	name := prefix + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		fmt.Println(name, object.Type(), "=", object.Val())
	case *types.TypeName:
		fmt.Println(name, "is a type; comparable:", types.Comparable(object.Type()))
		if fields, ok := object.Type().Underlying().(*types.Struct); ok {
			for i := 0; i < fields.NumFields(); i++ {
				if describe(fields.Field(i), name); fields.Field(i).Exported() {
					fmt.Printf("%s.%s has the tag %q\n", name, fields.Field(i).Name(), fields.Tag(i))
				}
			}
		} else {
			fmt.Println(name, "is a", parameter.ReplaceAllString(object.Type().Underlying().String(), "$1"))
		}
		methods := types.NewMethodSet(types.NewPointer(object.Type()))
		for i := 0; i < methods.Len(); i++ {
			describe(methods.At(i).Obj(), name)
		}
	default:
		fmt.Println(name, parameter.ReplaceAllString(object.Type().String(), "$1"))
	}
}

func main() {
	build.Default.CgoEnabled = false
	packages := known{}
	for _, below := range []string{"internal/printable", "", "continuity"} {
		directory, path := filepath.Join(os.Args[1], below), filepath.Join("holecopy", below)
		// An internal package is needed to check the others, if this version has it.
		isInternal := filepath.Dir(below) == "internal"
		if _, err := os.Stat(directory); isInternal && err != nil {
			continue
		}
		var parsed []*ast.File
		for _, name := range must(build.ImportDir(directory, 0)).GoFiles {
			parsed = append(parsed, must(parser.ParseFile(files, filepath.Join(directory, name), nil, 0)))
		}
		packages[path] = must((&types.Config{Importer: packages}).Check(path, files, parsed, nil))
		if isInternal {
			continue
		}
		for _, name := range packages[path].Scope().Names() {
			describe(packages[path].Scope().Lookup(name), path)
		}
	}
}
