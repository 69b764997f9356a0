// Package sim is the backend that interprets IR, and checks it.
//
// It runs the very code that a GPU would be given, with every check kept, and
// also faults on what hardware leaves undefined: races, reads of shared memory
// that nothing wrote, stray accesses, threads that wait for each other in
// different places, values shuffled from lanes that are gone, and spins that
// cannot end.
//
// One thread runs at a time, in an order that a seed decides. Races do not have
// to happen to be found: shadow memory remembers who made each access and when,
// and two accesses race unless barriers, or fences and atomics, order them.
package sim
