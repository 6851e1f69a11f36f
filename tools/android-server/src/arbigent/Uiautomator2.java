package arbigent;

import android.app.Instrumentation;
import android.app.UiAutomation;
import android.content.ClipboardManager;
import android.content.Context;

/**
 * What is used of uiautomator2's u2.jar, which knows how each Android release and maker lets the shell have
 * UiAutomation and the clipboard. It is reached by reflection, because it is published only as dex code.
 */
final class Uiautomator2 {
    private final Object service;
    private final Object device;

    /** Starts it as its own main class does, but for the HTTP server. */
    Uiautomator2() throws Exception {
        Class.forName("com.genymobile.scrcpy.Workarounds")
                .getMethod("apply", boolean.class, boolean.class)
                .invoke(null, true, true);
        Instrumentation instrumentation = (Instrumentation)
                Class.forName("uiautomator.InstrumentShellWrapper").getMethod("getInstance").invoke(null);
        // Prepares the main looper.
        instrumentation.getContext();
        service = Class.forName("com.wetest.uia2.stub.AutomatorServiceImpl").getConstructor().newInstance();
        device = Class.forName("androidx.test.uiautomator.UiDevice")
                .getMethod("getInstance", Instrumentation.class)
                .invoke(null, instrumentation);
    }

    UiAutomation automation() throws Exception {
        return (UiAutomation) device.getClass().getMethod("getUiAutomation").invoke(device);
    }

    int rotation() throws Exception {
        return (Integer) device.getClass().getMethod("getDisplayRotation").invoke(device);
    }

    ClipboardManager clipboard() throws Exception {
        Context shell = (Context) Class.forName("com.wetest.uia2.stub.FakeContext").getMethod("get").invoke(null);
        return (ClipboardManager) shell.getSystemService(Context.CLIPBOARD_SERVICE);
    }

    Object screenshot(int quality) throws Exception {
        return service.getClass().getMethod("takeScreenshot", float.class, int.class).invoke(service, 1f, quality);
    }

    Object click(int x, int y) throws Exception {
        return service.getClass().getMethod("click", int.class, int.class).invoke(service, x, y);
    }

    Object call(String method) throws Exception {
        return service.getClass().getMethod(method).invoke(service);
    }
}
