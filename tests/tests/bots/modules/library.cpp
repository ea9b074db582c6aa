// Greedy, with the C++ library and globals that have constructors.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

static std::vector<long long> cake(1);
static std::map<std::string, int> settings{{"ring", 0}};

__attribute__((export_name("begin"))) long long *begin(int slices, int ring, long long) {
    settings["ring"] = ring;
    cake.resize(slices);
    return cake.data();
}

__attribute__((export_name("choose"))) int choose(int start, int len) {
    int n = cake.size(), end = (start + len - 1) % n;
    if (settings.at("ring") && len == n) return std::max_element(cake.begin(), cake.end()) - cake.begin();
    return cake[end] > cake[start] ? end : start;
}
