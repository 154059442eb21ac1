//go:build !linux

package holecopy

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func TestEveryCallSaysUnsupported(t *testing.T) {
	ctx := context.Background()
	check := func(_ any, err error) {
		t.Helper()
		var failure *Error
		if !errors.As(err, &failure) || failure.Kind != KindUnsupported || !strings.Contains(err.Error(), "unsupported") {
			t.Errorf("got %v", err)
		}
	}
	check(CopyFile(ctx, "a", "b", nil))
	check(CopyFD(ctx, nil, nil, nil))
	check(CopyRanges(ctx, nil, nil, nil, nil))
	check(CopyTree(ctx, "a", "b", nil))
	check(Merge(ctx, "a", nil, "b", nil))
	check(MergeInPlace(ctx, "a", nil, nil))
	check(Extents(ctx, "a", nil, nil))
	check(Seal(ctx, Diff{Path: "a"}, nil))
	check(OpenImage(ctx, "a", nil, nil))
	check(WriteMap(ctx, "a", new(strings.Builder), nil))
	check(RangesFromBitmap(ctx, nil, 4096, false))
}
