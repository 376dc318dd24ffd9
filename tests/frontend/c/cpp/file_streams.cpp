#include <fstream>
#include <iostream>
#include <string>
#include <vector>
int main() {
    {
        std::ofstream out("numbers.txt");
        out << "title here\n";
        for (int i = 1; i <= 4; i++) out << i * 1.5 << (i % 2 ? ' ' : '\n');
    }
    std::ofstream more(std::string("numbers.txt"), std::ios::app);
    more << 100 << std::endl;
    more.close();
    std::ifstream in("numbers.txt"), missing("missing.txt");
    std::string title;
    getline(in, title);
    double sum = 0;
    for (double x; in >> x;) sum += x;
    std::cout << title << ' ' << sum << ' ' << in.eof() << !missing << missing.is_open() << '\n';
    std::vector<int> data{1, 2, 3}, back(3);
    std::fstream file("data.bin", std::ios::out | std::ios::binary);
    file.write(reinterpret_cast<char *>(data.data()), 12);
    file.close();
    file.open("data.bin", std::ios::in | std::ios::binary);
    file.seekg(0, std::ios::end);
    long size = file.tellg();
    file.seekg(4);
    file.read((char *)&back[0], 8);
    std::cout << size << ' ' << back[0] << back[1] << back[2] << ' ' << file.gcount() << '\n';
}
