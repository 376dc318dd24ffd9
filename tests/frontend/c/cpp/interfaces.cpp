#include <cstdio>
struct Reader { virtual int read() = 0; virtual ~Reader() {} int reads = 0; };
struct Writer { virtual void write(int) = 0; virtual int size() { return -1; } virtual ~Writer() { puts("~Writer"); } };
struct Pipe : Reader, Writer {
    int slots[4], used = 0;
    int read() { reads++; return slots[--used]; }
    void write(int x) { slots[used++] = x; }
    int size() { return used; }
    ~Pipe() { printf("~Pipe %d\n", reads); }
};
int main() {
    Writer *out = new Pipe;
    out->write(3), out->write(4);
    Reader &in = *dynamic_cast<Reader *>(out);
    int last = in.read();
    printf("%d %d\n", last, out->size());
    delete out;
}
