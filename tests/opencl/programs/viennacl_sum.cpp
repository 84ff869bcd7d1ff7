// Adds two numbers with ViennaCL, which makes every OpenCL call and keeps its own cache.
#define VIENNACL_WITH_OPENCL
#define CL_TARGET_OPENCL_VERSION 120

#include <iostream>
#include <viennacl/scalar.hpp>

int main()
try {
    viennacl::scalar<float> a(3), b(4), sum(0);

    sum = a + b;
    std::cout << static_cast<float>(sum) << '\n';
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
