package hms

// void is the result of a method that returns nothing, and the arguments of one that takes none.
type void struct{}

// wrapped is any struct whose only field of interest has id 1: most arguments, requests and responses.
type wrapped[T any] struct {
	Value T `thrift:"1"`
}

// args1 to args4 give their arguments the field ids 1, 2 and so on.
func args1[A any](a A) wrapped[A] { return wrapped[A]{a} }

type pair[A, B any] struct {
	A A `thrift:"1"`
	B B `thrift:"2"`
}

type triple[A, B, C any] struct {
	A A `thrift:"1"`
	B B `thrift:"2"`
	C C `thrift:"3"`
}

type quadruple[A, B, C, D any] struct {
	A A `thrift:"1"`
	B B `thrift:"2"`
	C C `thrift:"3"`
	D D `thrift:"4"`
}

func args2[A, B any](a A, b B) pair[A, B] { return pair[A, B]{a, b} }

func args3[A, B, C any](a A, b B, c C) triple[A, B, C] { return triple[A, B, C]{a, b, c} }

func args4[A, B, C, D any](a A, b B, c C, d D) quadruple[A, B, C, D] {
	return quadruple[A, B, C, D]{a, b, c, d}
}
