package library

func Unregistered(x int) int { return x }

var UnregisteredLiteral = func(x int) int { return x }

func InstantiateUnregistered[T int | int8]() func(T) T { return Square[T] }
