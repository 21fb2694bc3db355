package gluetest

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// longestPage is short, so that few objects fill several pages.
const longestPage = 40

// pagedLists names the list in the reply of each operation that pages.
var pagedLists = map[string]string{
	"GetDatabases": "DatabaseList", "GetTables": "TableList", "GetPartitions": "Partitions", "GetUserDefinedFunctions": "UserDefinedFunctions",
}

// batches names, for each batch operation, its list of items and the field of an item's values.
var batches = map[string]struct{ items, values, failedValues string }{
	"BatchCreatePartition": {"PartitionInputList", "Values", "PartitionValues"},
	"BatchUpdatePartition": {"Entries", "PartitionValueList", "PartitionValueList"},
	"BatchDeletePartition": {"PartitionsToDelete", "Values", "PartitionValues"},
	"BatchGetPartition":    {"PartitionsToGet", "Values", "Values"},
}

func (s *StandIn) carryOut(call Call, fault Fault) (answer reply) {
	s.storage.Lock()
	defer s.storage.Unlock()
	switch _, isBatch := batches[call.Operation]; {
	case strings.Contains(call.Operation, "UserDefinedFunction"):
		answer = s.function(call)
	case call.Operation == "UpdateTable":
		answer = updateTable(call.Request)
	case isBatch && fault.Items != nil:
		answer = failItems(call, fault.Items)
	default:
		answer = callMoto(call.Operation, call.Request)
	}
	if answer.status != http.StatusOK {
		return answer
	}
	if call.Operation == "DeleteDatabase" {
		delete(s.functions, call.Request.text("Name"))
	}
	if list, ok := pagedLists[call.Operation]; ok {
		return success(page(call.Request, list, answer.body.list(list)))
	}
	return answer
}

func updateTable(request Object) reply {
	// AWS refuses both of these, although its API model allows them.
	if request.At("TableInput", "StorageDescriptor", "SchemaReference") != nil && request.At("TableInput", "StorageDescriptor", "Columns") != nil {
		return failure("InvalidInputException", "Schema Reference and Columns cannot both be present.")
	}
	if request.At("TableInput", "ViewDefinition") != nil && request["ViewUpdateAction"] == nil {
		return failure("InvalidInputException", "A view with a ViewDefinition needs a ViewUpdateAction.")
	}
	current := callMoto("GetTable", Object{"DatabaseName": request["DatabaseName"], "Name": request.At("TableInput", "Name")})
	if version := request["VersionId"]; current.status == http.StatusOK && version != nil && version != current.body.At("Table", "VersionId") {
		return failure("ConcurrentModificationException", "Update table failed due to concurrent modifications.")
	}
	return callMoto("UpdateTable", request)
}

func page(request Object, list string, all []any) Object {
	start, err := strconv.Atoi(request.text("NextToken"))
	if err != nil {
		return Object{list: []any{}, "NextToken": "0"}
	}
	size := longestPage
	if asked, ok := request["MaxResults"].(float64); ok {
		size = min(size, int(asked))
	}
	items := all[min(start, len(all)):min(start+size, len(all))]
	if request["AttributesToGet"] != nil {
		for _, item := range items {
			maps.DeleteFunc(item.(map[string]any), func(field string, _ any) bool { return field != "Name" && field != "TableType" })
		}
	}
	if start+size >= len(all) {
		return Object{list: items}
	}
	return Object{list: items, "NextToken": strconv.Itoa(start + size)}
}

func failItems(call Call, codeFor func(string) string) reply {
	fields, request := batches[call.Operation], maps.Clone(call.Request)
	passed, failed := []any{}, []any{}
	for _, raw := range request.list(fields.items) {
		item := Object(raw.(map[string]any))
		if code := codeFor(item.text(fields.values, 0)); code != "" {
			failed = append(failed, Object{fields.failedValues: item[fields.values], "ErrorDetail": Object{"ErrorCode": code, "ErrorMessage": "as the test asked"}})
		} else {
			passed = append(passed, raw)
		}
	}
	request[fields.items] = passed
	answer, list := callMoto(call.Operation, request), "Errors"
	if call.Operation == "BatchGetPartition" {
		list = "UnprocessedKeys"
	}
	answer.body[list] = append(answer.body.list(list), failed...)
	return answer
}

func (s *StandIn) function(call Call) reply {
	database, name := call.Request.text("DatabaseName"), call.Request.text("FunctionName")
	if parent := callMoto("GetDatabase", Object{"Name": database}); parent.status != http.StatusOK {
		return parent
	}
	if s.functions[database] == nil {
		s.functions[database] = map[string]Object{}
	}
	functions := s.functions[database]
	input, _ := call.Request["FunctionInput"].(map[string]any)
	store := func(created any) reply {
		stored := Object(maps.Clone(input))
		stored["DatabaseName"], stored["CreateTime"] = database, created
		functions[stored.text("FunctionName")] = stored
		return success(Object{})
	}
	switch operation := call.Operation; {
	case operation == "GetUserDefinedFunctions":
		return listFunctions(functions, call.Request.text("Pattern"))
	case operation == "CreateUserDefinedFunction" && functions[call.Request.text("FunctionInput", "FunctionName")] != nil:
		return failure("AlreadyExistsException", "Function already exists.")
	case operation == "CreateUserDefinedFunction":
		return store(time.Now().Unix())
	case functions[name] == nil:
		return failure("EntityNotFoundException", "Cannot find function.")
	case operation == "UpdateUserDefinedFunction":
		return store(functions[name]["CreateTime"])
	case operation == "DeleteUserDefinedFunction":
		delete(functions, name)
		return success(Object{})
	default:
		return success(Object{"UserDefinedFunction": functions[name]})
	}
}

func listFunctions(functions map[string]Object, pattern string) reply {
	matcher, err := regexp.Compile("^(?:" + pattern + ")$")
	if err != nil {
		return failure("InvalidInputException", err.Error())
	}
	var list []any
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		if matcher.MatchString(name) {
			list = append(list, functions[name])
		}
	}
	return success(Object{"UserDefinedFunctions": list})
}
