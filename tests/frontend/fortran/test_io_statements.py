"""Scripts of statements, whose output and files must be those of gfortran."""

import subprocess

import pytest

from fortran_statements import Program, built, declarations, needs_gfortran

pytestmark = needs_gfortran


def checked(*statements, shown=""):
    """Each statement gets an `iostat`, which is printed with its message and the items `shown`."""
    lines = []
    for statement in statements:
        head, tail = statement.split("@")
        lines += ["msg = ''", f"{head}, iostat=ios, iomsg=msg{tail}", f"write(*,*) ios, msg{shown}"]
    return "\n".join(lines) + "\n"


def file_of(*lines):
    return "".join(f"write(10,'(a)') '{x}'\n" for x in lines) + "rewind(10)\n"


ANSWERS = ("action", "position", "sequential", "direct", "formatted", "write", "blank", "delim")

SCRIPTS = {
    "lists": """
        write(*,*)
        write(*,*) 'a', 'b', 1, 'c', '', .true., 1.5, 2d0, (1.,-2.), (1d-9,2d0), w, a, i1, i2, i8
        write(*,*, delim='quote') 'a"b', 'c', 1
        write(*,*, sign='plus') 1, 2., (1.,2.)
    """,
    "control": """
        write(*,'(2(i2,2(f4.1,1x)),a)') 1, 2., 3., 4, 5., 6., 'x', 7, 8.
        write(*,'("a",i2,(i3,"b"),3i1)') a, a, 1
        write(*,'(*(i0,:,", "))') a
        write(*,'(*(i0,", "))') a
        write(*,'(t10,a,t1,a,tl9,a,tr3,a,5x)') 'one', 'two', '3', 'four'
        write(*,'(a,2/,a/)') 'x', 'y'
        write(*,'(5Ha, b),1x,''it''''s'',"a""b")')
        write(*,'(sp,i3,ss,i3,sp,i3,s,i3,1pe12.3,f8.1,0pf8.1)') 1, 2, 3, 4, 5., 6., 7.
        write(*,'( 1 0 x , e s 1 2 . 3 ) junk') 1.
        write(*,'(i2"a"i2/1p2e12.3)') 1, 2, 3.
        write(*,'(1000000000i2)') a
        write(*,'(a2,a,a5,z8,l2)') 'abc', '', 'abc', 1., 1
        write(*,'()')
    """,
    "no advance": """
        write(*,'(a)',advance='no') 'abc'
        write(*,'(t6,a,3x)',advance='NO') 'x'
        write(*,'(tl2,a,/,a,3x,$)') 'y', 'z'
        write(*,*) 1
        write(10,'(a)',advance='no') 'abc'
        write(10,'(a)',advance='no') 'def'
        rewind(10)
        read(10,'(a)') s
        write(11,'(a)',advance='no') s
        write(11,'(i2)') 1
        write(11,'(a)',advance='no') s
        write(*,'(a)',advance='no') s
    """,
    "reading without advance": file_of("abcdefghijklmnop", "12", "", "34 56")
    + checked(*["read(10,'(a)',advance='no',size=k@) s"] * 4, shown=", s, k")
    + checked(*["read(10,'(i2)',advance='no'@) i", "read(10,*@) i"] * 2, shown=", i"),
    "fields": file_of("12,3,4.5,abc", "1", "2", "3", "abcdefghijklmnopq", "123456", "x", "1")
    + checked(
        "read(10,'(2i5,f8.2,a)'@) i, j, x, s",
        "read(10,'(i3,i3/i3)'@) i, j, i",
        "read(10,'(i3/)'@) i",
        "read(10,'(t3,i2,tl4,i1,2x,f3.1,t1,a14)'@) i, j, x, s",
        "read(10,'(i3)'@) i",
        "read(10,'(i3)',pad='no'@) i",
        shown=", i, j, x, s",
    ),
    "list input": file_of(
        *("1,,3 2*7", ",2*,4/ 9", "1", "", " , 2 ,", ",4;5 6", '"a ""b""" c/d'),
        *('"two', 'lines" 2*"x y" z', "(1,", " 2) ( 3d0 , -4 ) .TRUE. f", "skipped", "3*1.5e1"),
    )
    + checked(*["read(10,*@) a"] * 3, shown=", a")
    + checked("read(10,*@) s, t, i", "read(10,*@) s, w", shown=", s, t, w")
    + checked("read(10,*@) c, z, p, q", "read(10,*@)", "read(10,*@) r", shown=", c, z, p, q, r")
    + checked(*["read(10,*@) i"] * 2, "backspace(10@)", "backspace(10@)", "read(10,*@) x"),
    "bad lists": "".join(
        f"line = '{text}'\n" + checked(f"read(line,*@) {items}", shown=", i")
        for text, items in (
            *(("1 2.5", "i, j"), ("3 x", "i, x"), ("x", "p"), ("x", "c"), ("0*1", "i")),
            *(("99999999999", "i"), ("", "i"), ("5", "i, j"), ("999999999*1", "i")),
        )
    ),
    "internal files": checked(
        "write(s,'(i3)'@) 1",
        "write(w,'(i2)'@) 1, 2",
        "write(s,*@) 12",
        "read(w,*@) i, j",
        "read(w,'(i3)'@) j, i",
        "write(w,'(a//a)'@) 'a', 'b'",
        shown=", s, w, i, j",
    )
    + checked("write(s,'(i13)'@) 1", "write(w,'(i2)'@) a", "write(s,*@) 1.", "read(s,'(a)'@) t, t"),
    "open": checked(
        "open(10,file='none',status='old'@)",
        "open(10,file='none',action='read'@)",
        "open(10,file='no/folder'@)",
        "open(10,file='a.txt  ',status='new'@)",
        "write(10,*@) 1",
        "write(10@) 1",
        "open(10,file='b.txt',action='write'@)",
        "read(10,*@) i",
        "open(11,file='a.txt',status='new'@)",
        "open(11,file='a.txt',position='append'@)",
        "write(11,*@) 2",
        "open(11,status='replace'@)",
        "close(11@)",
        "open(11,file='a.txt',action='read'@)",
        "write(11,*@) 3",
        "close(10,status='delete'@)",
        "s = 'odd'\nopen(12,status=s@)",
        "open(12,access='direct'@)",
        "open(newunit=u,status='scratch'@)",
        "write(u,*@) 4",
        "rewind(u@)",
        "read(u,*@) i",
        "close(u@)",
        "close(77@)",
        "rewind(77@)",
        "backspace(77@)",
        "flush(77@)",
        "open(12,file='c.txt',status='replace',recl=5@)",
        "write(12,'(i6)'@) 1",
        shown=", i, u",
    ),
    "positions": file_of("1", "2", "3")
    + checked(
        *("read(10,*@) i", "read(10,*@) i", "backspace(10@)", "read(10,*@) i", "backspace(10@)"),
        *("write(10,*@) 7", "read(10,*@) i", "backspace(10@)", "write(10,*@) 9"),
        *("rewind(10@)", "backspace(10@)", "read(10,'(i1/)'@) i", "endfile(10@)", "flush(10@)"),
        *("backspace(10@)", "read(10,*@) i", "read(20,*@) i", "write(20,*@) 1"),
        shown=", i",
    ),
    "unformatted": checked(
        *("write(10@) 1, 2.5d0, 'abc'", "write(10@)", "write(10@) 4, 5", "write(10,*@) 1"),
        *("backspace(10@)", "read(10@) i", "rewind(10@)", "read(10@) i, d", "read(10@)"),
        *("read(10@) i, j", "read(10@) i", "rewind(10@)", "read(10@) a"),
        shown=", i, j, d",
    ),
    "direct": checked(
        *("open(10,file='d',access='direct',recl=8@)", "write(10,rec=3@) 1, 2"),
        *("write(10,rec=1@) 3", "read(10,rec=3@) i, j", "read(10,rec=2@) i", "read(10,rec=9@) i"),
        *("read(10@) i", "k = 0\nread(10,rec=k@) i", "inquire(10,nextrec=i,recl=j@)"),
        *("rewind(10@)", "backspace(10@)", "read(10,rec=1@) i, j, k"),
        "open(11,file='e',access='direct',recl=6,form='formatted'@)",
        *(
            "write(11,'(i3)',rec=1@) 1, 2",
            "write(11,'(a)',rec=1@) 'ab'",
            "read(11,'(i3)',rec=2@) i",
        ),
        *("read(11,'(i3)',rec=5@) i", "write(11,'(i7)',rec=1@) 1"),
        "open(12,status='scratch',access='direct',recl=2@)",
        "write(12,rec=1@) 1",
        shown=", i, j",
    ),
    "stream": checked(
        *("open(10,file='s',access='stream'@)", "write(10@) 1, 2, 'abc'", "write(10,pos=5@) 7"),
        *("inquire(10,pos=i,size=j@)", "read(10,pos=1@) i, j", "read(10@) d"),
        *("read(10,pos=5@) i", "open(11,file='t',access='stream',form='formatted'@)"),
        *("write(11,'(i3)'@) 1, 2, 3", "read(11,*,pos=5@) i", "write(11,'(a)',pos=5@) 'x'"),
        shown=", i, j",
    ),
    "inquire": file_of("1", "2")
    + "open(11,file='u',form='unformatted',action='write')\nwrite(11) 1\nwrite(12,*)\nclose(12)\n"
    + "".join(
        f"line = ''\ninquire({which},exist=p,opened=q,number=i,recl=j,access=s,form=t)\n"
        f"write(*,*) p, q, i, j, s, t\n"
        + "".join(f"inquire({which},{name}=s)\nwrite(*,*) '{name} ', s\n" for name in ANSWERS)
        for which in ("10", "11", "12", "file='u'", "file='fort.12'", "file='none'")
    )
    + "inquire(file='fort.12',size=i)\ninquire(11,name=s,named=p)\nwrite(*,*) i, s, p",
    "namelist": file_of(
        *("title", "&other i=9 /", "! &g i=8 /", " &G I = 1, a=2*3,,5 ! comment", "x=1.5 d"),
        *("=2d-9, c=(1,", '2) p=T s="a/b!""c" w(1)="x","y"', "r(0:2:2)=1,2 i8=-4,", "/ rest"),
        *("$g a(3)=7 8 p=f i1=3 $end", "&g i=,a=1/"),
    )
    + "read(10,nml=g)\nwrite(*,nml=g)\n" * 3
    + "write(11,nml=g)\nrewind(11)\nread(11,nml=g)\nwrite(*,nml=g,delim='apostrophe')\n"
    + checked("read(10,nml=g@)", "write(line,nml=g@)")
    + "".join(
        f"line = '&g {text} /'\n" + checked("read(line,nml=g@)", shown=", i")
        for text in ("i=4", "y=1", "a(5)=1", "i=4 5", "a=6*1")
    ),
}


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    branches = "".join(f"case ('{name}')\n{script}\n" for name, script in SCRIPTS.items())
    text = f"""{declarations()}
        character(30) :: key
        call get_command_argument(1, key)
        select case (key)
        {branches} end select
        end
    """
    return built(tmp_path_factory.mktemp("oracle"), text)


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_does_as_in_gfortran(oracle, tmp_path, name):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir()
    theirs.mkdir()
    ran = subprocess.run([oracle, name], cwd=theirs, capture_output=True, check=True)
    assert Program(ours).run(SCRIPTS[name]) == ran.stdout.decode("latin-1")
    assert contents(ours) == contents(theirs)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
