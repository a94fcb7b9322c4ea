#define DOCTEST_CONFIG_IMPLEMENT
#include <cstdlib>

#include <doctest/doctest.h>

int main(int argc, char** argv) {
  // 2026-12-01, so that the catalog's prices do not grow old under the tests.
  setenv("SOURCE_DATE_EPOCH", "1796083200", 1);  // NOLINT(concurrency-mt-unsafe)
  return doctest::Context(argc, argv).run();
}
