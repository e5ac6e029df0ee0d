// The yardstick for build time.
#include <iostream>

int main() { std::cout << "Hello, world\n"; }
