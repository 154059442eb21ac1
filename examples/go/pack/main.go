// Packs a disk and a memory diff into one archive, and restores that into a directory.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"holecopy"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: pack DISK DIFF ARCHIVE DIRECTORY")
	}
	members := []holecopy.Member{
		{Kind: holecopy.MemberImage, Path: os.Args[1]},
		{Kind: holecopy.MemberDiff, Path: os.Args[2]},
	}
	_, err := holecopy.Pack(context.Background(), members, os.Args[3], nil)
	if err != nil {
		log.Fatal(err)
	}
	show := func(it holecopy.MemberInfo) { fmt.Printf("%s: %v\n", it.Name, it.Kind) }
	_, err = holecopy.Unpack(context.Background(), os.Args[3], os.Args[4], &holecopy.UnpackOptions{OnMember: show})
	if err != nil {
		log.Fatal(err)
	}
}
