// Package notice passes on what a user should know but is no error.
package notice

import "sync"

// Once returns a function that any goroutine may call, and that gives each message to tell once. tell may be nil.
func Once(tell func(message string)) func(string) {
	var mu sync.Mutex
	told := map[string]bool{}
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if tell != nil && !told[message] {
			told[message] = true
			tell(message)
		}
	}
}
