// Package tier chooses between the assembly kernels and their portable twins.
package tier
