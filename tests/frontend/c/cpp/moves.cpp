#include <cstdio>
#include <utility>
class Buffer {
    int *data_ = nullptr, size_ = 0;
  public:
    Buffer() = default;
    explicit Buffer(int size) : data_(new int[size]()), size_(size) {}
    Buffer(const Buffer &other) : Buffer(other.size_) {
        for (int i = 0; i < size_; i++) data_[i] = other.data_[i];
        puts("copied");
    }
    Buffer(Buffer &&other) noexcept : data_(other.data_), size_(other.size_) {
        other.data_ = nullptr, other.size_ = 0;
        puts("moved");
    }
    Buffer &operator=(Buffer other) { std::swap(data_, other.data_); std::swap(size_, other.size_); return *this; }
    ~Buffer() { delete[] data_; }
    int &operator[](int i) { return data_[i]; }
    int size() const { return size_; }
};
struct Owner { Buffer buffer; int tag[2]; };
int main() {
    Buffer a(3), c;
    a[1] = 7;
    Buffer b = a;
    c = std::move(a);
    Owner x{Buffer(2), {1, 2}}, y = x, z = std::move(x);
    y = z;
    printf("%d %d %d %d %d %d\n", a.size(), b[1], c[1], x.buffer.size(), y.tag[1], z.buffer[0]);
}
