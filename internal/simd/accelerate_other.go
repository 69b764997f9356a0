package simd

func accelerate(generic *Set) []*Set { return []*Set{generic} }
