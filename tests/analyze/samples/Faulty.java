// SPDX-License-Identifier: GPL-2.0-or-later
// Writes to an address where there is no memory.
import java.lang.reflect.Field;
import sun.misc.Unsafe;

public class Faulty {
    public static void main(String[] arguments) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((Unsafe) field.get(null)).putLong(8, 1);
    }
}
