#include <cstdio>
#include <memory>
#include <vector>
struct Node { int id; std::unique_ptr<Node> next; Node(int id) : id(id) {} virtual ~Node() { printf("~%d ", id); } };
struct Leaf : Node { Leaf() : Node(9) {} ~Leaf() { printf("leaf"); } };
int main() {
    auto head = std::make_unique<Node>(1);
    head->next.reset(new Node(2));
    head->next->next = std::make_unique<Leaf>();
    std::unique_ptr<float[]> data(new float[4]);
    data[2] = 1.5f;
    std::vector<std::unique_ptr<Node>> nodes;
    nodes.push_back(std::move(head->next));
    nodes.emplace_back(new Node(3));
    printf("%d %g %d\n", !head->next, data.get()[2], (*nodes[0]).next->id);
    std::shared_ptr<Node> a = std::make_shared<Node>(4);
    { auto b = a; printf("%ld ", a.use_count()); }
    printf("%ld ", a.use_count());
    a = nullptr;
    puts("end");
}
