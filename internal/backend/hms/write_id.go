package hms

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
)

// A transaction that asks again gets the same write id, so both calls can be repeated.
var (
	allocateWriteIDs = read("allocate_table_write_ids", noSuchTransaction, transactionAborted, metaException)
	getValidWriteIDs = read("get_valid_write_ids", noSuchTransaction, metaException)
)

// allocateWriteID returns the transaction's write id for the table, and the table's valid write ids in Hive's text form.
func (c *Client) allocateWriteID(ctx context.Context, table meta.Name, transaction int64) (int64, string, error) {
	type allocation struct {
		WriteID int64 `thrift:"2"`
	}
	type validIDs struct {
		Table     string  `thrift:"1"`
		Highest   int64   `thrift:"2"`
		Invalid   []int64 `thrift:"3"`
		FirstOpen *int64  `thrift:"4"`
		// Aborted is a little-endian bit set over Invalid.
		Aborted []byte `thrift:"5"`
	}
	allocated, err := call[wrapped[[]allocation]](ctx, c, allocateWriteIDs, args1(args3(table.Database, table.Object, []int64{transaction})))
	if err != nil {
		return 0, "", err
	}
	valid, err := call[wrapped[[]validIDs]](ctx, c, getValidWriteIDs, args1(args1([]string{table.String()})))
	if err != nil {
		return 0, "", err
	}
	if len(allocated.Value) != 1 || len(valid.Value) != 1 {
		return 0, "", errors.New("the metastore gave no write id for the table")
	}
	ids := valid.Value[0]
	var open, aborted []string
	for i, id := range ids.Invalid {
		if i/8 < len(ids.Aborted) && ids.Aborted[i/8]>>(i%8)&1 == 1 {
			aborted = append(aborted, strconv.FormatInt(id, 10))
		} else {
			open = append(open, strconv.FormatInt(id, 10))
		}
	}
	firstOpen := int64(math.MaxInt64)
	if ids.FirstOpen != nil {
		firstOpen = *ids.FirstOpen
	}
	return allocated.Value[0].WriteID, fmt.Sprintf("%s:%d:%d:%s:%s", ids.Table, ids.Highest, firstOpen, strings.Join(open, ","), strings.Join(aborted, ",")), nil
}
