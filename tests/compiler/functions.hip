// Function pointers, virtual calls and recursion, where every thread takes its own path.
// BUILD: optimised
// FORMS: portable
// BUILD: debug -O0 -g
#include "../cases/check.h"
#include <new>

#define BOTH __host__ __device__

BOTH int twice(int x) { return 2 * x; }
BOTH int square(int x) { return x * x; }
__device__ int (*table[])(int) = {twice, square};

BOTH int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
BOTH bool is_odd(int n);
BOTH bool is_even(int n) { return n == 0 || is_odd(n - 1); }
BOTH bool is_odd(int n) { return n != 0 && is_even(n - 1); }

// Passes and returns a struct by value, lends a local array to deeper calls, and calls another recursive function.
struct Path {
  int steps[6];
  long long weight;
};
BOTH Path walk(Path path, int depth, int *parent) {
  int local[3] = {depth, fibonacci(depth), 0};
  path.steps[depth % 6] += *parent;
  path.weight *= 3;
  if (depth) {
    Path deeper = walk(path, depth - 1, &local[depth % 2]);
    path.steps[0] += deeper.steps[depth % 6] + local[0] + local[1];
    path.weight += deeper.weight;
  }
  ++*parent;
  return path;
}

struct Node {
  BOTH virtual int value() const = 0;
  BOTH int plus_one() const { return value() + 1; }
};
struct Leaf : Node {
  int number;
  BOTH Leaf(int number) : number(number) {}
  BOTH int value() const override { return number; }
};
struct Sum : Node {
  const Node *left, *right;
  BOTH Sum(const Node *left, const Node *right) : left(left), right(right) {}
  BOTH int value() const override { return left->value() + 2 * right->value(); }
};

BOTH int compute(int t) {
  Leaf one(t), two(7);
  Sum inner(&one, t & 1 ? &two : &one);
  const Node *nodes[] = {&one, &two, &inner};
  Sum outer(nodes[t % 3], nodes[t / 3 % 3]);
  int (Node::*member)() const = t & 2 ? &Node::value : &Node::plus_one;
  int seed = t;
  Path path = walk({{1, 2, 3, 4, 5, 6}, 1}, t % 9, &seed);
  return (outer.*member)() + 3 * fibonacci(t % 13) + 5 * is_even(t) + 7 * path.steps[0] + int(path.weight) + seed;
}

__global__ void run(int *out) { out[threadIdx.x] = compute(threadIdx.x) + table[threadIdx.x % 2](threadIdx.x); }

int main() {
  int *out = poisoned<int>(64);
  for (int threads : {64, 50}) {
    run<<<1, threads>>>(out);
    want_each(out, threads, [](int t) { return compute(t) + (t % 2 ? square(t) : twice(t)); });
  }
}
