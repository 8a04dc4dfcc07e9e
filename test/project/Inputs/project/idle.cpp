#include <stdexcept>

int main() {
  try {
    throw std::runtime_error("needs the C++ library");
  } catch (const std::exception &) {
    return 0;
  }
}
