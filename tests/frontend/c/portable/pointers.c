#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <stddef.h>

typedef struct node { int key; struct node *left, *right; } Node;
typedef enum { RED, GREEN = 5, BLUE } Colour;
typedef struct { double x, y; char tag[3]; short parts[2][2]; } Point;
union bits { float real; unsigned whole; unsigned char bytes[4]; };
static const char *names[] = {"zero", "one", "two"};
static int table[2][3] = {{1, 2}, [1] = {4, 5, 6}}, *middle = &table[1][1];
Point origin = {.y = 2.5, .tag = "ab", .parts = {1, 2, 3}};

Node *insert(Node *tree, int key) {
    if (!tree) {
        tree = calloc(1, sizeof *tree);
        tree->key = key;
    } else if (key < tree->key) tree->left = insert(tree->left, key);
    else tree->right = insert(tree->right, key);
    return tree;
}
void walk(Node *tree, void (*visit)(int)) {
    if (tree) { walk(tree->left, visit); visit(tree->key); walk(tree->right, visit); free(tree); }
}
void show(int key) { static int count; printf("%d:%d ", ++count, key); }
Point moved(Point p, double by) { p.x += by; p.parts[1][1] = 9; return p; }
double trace(int n, double m[n][n]) { double t = 0; while (n--) t += m[n][n]; return t; }
int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }
void swap(int *a, int *b) { int kept = *a; *a = *b; *b = kept; }

int main(void) {
    Node *tree = NULL;
    for (int i = 0; i < 12; i++) tree = insert(tree, i * 7 % 12);
    walk(tree, show);
    Point p = moved(origin, 1.5), row[3] = {p, origin};
    row[2] = row[0];
    printf("\n%g %g %s %d %d %d\n", row[2].x, origin.x, p.tag, p.parts[1][0], row[2].parts[1][1], BLUE);
    printf("%zu %zu %zu %zu\n", sizeof(Point), offsetof(Point, parts), sizeof table, sizeof names[0]);
    union bits b = {1.0f};
    printf("%x %d %s %d %td\n", b.whole, b.bytes[3], names[2], middle[1], middle - table[0]);
    for (int n = 2; n < 5; n++) {
        double m[n][n], (*last)[n] = m + n - 1;
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) m[i][j] = i * 10 + j;
        printf("%g %g %zu\n", trace(n, m), (*last)[1], sizeof m);
    }
    int *v = malloc(4 * sizeof *v);
    for (int *q = v, k = 3; q < v + 4; k *= 5) *q++ = k % 13;
    v = realloc(v, 40 * sizeof *v);
    memcpy(v + 4, (int[]){8, 1, 20}, 3 * sizeof *v);
    qsort(v, 7, sizeof *v, descending);
    swap(v, &v[6]);
    memmove(v + 1, v, 5 * sizeof *v);
    for (int i = 0; i < 7; i++) printf("%d ", i[v]);
    float **rows = malloc(30 * sizeof *rows), sum = 0;
    for (int i = 0; i < 30; i++) {
        rows[i] = malloc((i + 1) * sizeof **rows);
        for (int j = 0; j <= i; j++) rows[i][j] = i - j;
    }
    for (int i = 0; i < 30; i++)
        for (int j = 0; j <= i; j++) sum += rows[i][j];
    printf("%g\n", sum);
    return 0;
}
