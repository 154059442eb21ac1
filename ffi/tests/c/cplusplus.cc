// The header is C++11 too, with C linkage, and lambdas fit its callbacks.

#include <holecopy.h>

#include <iostream>
#include <memory>

int main() {
    holecopy_tree_options options{};
    options.size = sizeof options;
    options.filter = [](const holecopy_entry *, uintptr_t) { return 1; };
    holecopy_error *raw = nullptr;
    holecopy_status status = holecopy_copy_tree("/no/such/tree", "/no/such/copy", &options, nullptr, &raw);
    std::unique_ptr<holecopy_error, decltype(&holecopy_error_free)> error(raw, holecopy_error_free);
    if (status != HOLECOPY_STATUS_NOT_FOUND) {
        std::cerr << "expected not_found: " << holecopy_error_message(error.get()) << '\n';
        return 1;
    }
}
