#include <cstdio>
struct Shape {
    Shape() { printf("%s ", Shape::name()); hello(); }
    virtual ~Shape() { puts("~Shape"); }
    virtual double area() const = 0;
    virtual const char *name() const { return "shape"; }
    virtual void hello() { puts("made"); }
    virtual Shape *self() { return this; }
};
struct Square : Shape {
    double side;
    Square(double side) : side(side) {}
    ~Square() { puts("~Square"); }
    double area() const override { return side * side; }
    void hello() { puts("square"); }
    Square *self() override { return this; }
};
struct Cube final : Square {
    Cube(double side) : Square(side) {}
    double area() const { return 6 * Square::area(); }
    const char *name() const;
};
const char *Cube::name() const { return "cube"; }
int main() {
    Shape *shapes[] = {new Square(2), new Cube(3)};
    for (Shape *shape : shapes) {
        printf("%s %g %d\n", shape->name(), shape->self()->area(), dynamic_cast<Cube *>(shape) != 0);
        shape->hello();
        delete shape;
    }
}
