#include <iostream>
#include <string>
#include <vector>
typedef std::vector<std::vector<double>> Matrix;
Matrix product(const Matrix &a, const Matrix &b) {
    Matrix c(a.size(), std::vector<double>(b[0].size(), 0.0));
    for (size_t i = 0; i < a.size(); i++)
        for (size_t k = 0; k < b.size(); k++)
            for (size_t j = 0; j < b[0].size(); j++) c[i][j] += a[i][k] * b[k][j];
    return c;
}
struct Person { std::string name; std::vector<int> marks; Person(std::string name, int n) : name(name), marks(n, 1) {} };
int main() {
    Matrix a = {{1, 2}, {3, 4}}, c = product(a, product(a, a));
    for (auto &row : c) for (double x : row) std::cout << x << ' ';
    std::vector<Person> people;
    for (int i = 0; i < 5; i++) people.emplace_back("p" + std::to_string(i), i);
    people.erase(people.begin() + 1);
    std::vector<Person> copy = people;
    std::vector<Person *> pointers{&copy[3], &people[0]};
    copy[3].marks.push_back(2);
    for (Person *p : pointers) std::cout << p->name << p->marks.size() << ' ';
    std::cout << people[3].marks.size() << '\n';
}
